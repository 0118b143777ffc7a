package script

import (
	"encoding/binary"
	"fmt"

	"go.starlark.net/starlark"
)

// identity is the same for two keys exactly when they are equal.
type identity struct {
	text string
	// encoded is false for a string, whose text is itself.
	encoded bool
}

// payForKey checks that v can be a key, and pays for identifying it.
func (m *machine) payForKey(v starlark.Value, depth int) error {
	switch v := v.(type) {
	case starlark.String:
		if depth == 0 {
			return m.spend(len(v) / scanBytes)
		}
		return m.spend(1 + len(v)/stepBytes)
	case starlark.NoneType, starlark.Bool, starlark.Int:
		return m.spend(1 + 2*widthSteps(v))
	case starlark.Float, *decimal:
		return m.spend(numberSteps)
	case starlark.Tuple:
		err := m.descend(depth, 2+len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			err = m.payForKey(v[i], depth+1)
		}
		return err
	}
	return fmt.Errorf("a %s cannot be a key or an index", v.Type())
}

// identify takes a key that payForKey has passed.
func identify(key starlark.Value) identity {
	if text, ok := key.(starlark.String); ok {
		return identity{text: string(text)}
	}
	var buffer [32]byte
	return identity{text: string(appendKey(buffer[:0], key)), encoded: true}
}

func appendKey(encoded []byte, key starlark.Value) []byte {
	switch key := key.(type) {
	case starlark.String:
		return append(binary.AppendUvarint(append(encoded, '"'), uint64(len(key))), key...)
	case starlark.Tuple:
		encoded = append(encoded, '(')
		for _, part := range key {
			encoded = appendKey(encoded, part)
		}
		return append(encoded, ')')
	}
	if !isNumber(key) || !finite(key) {
		return append(append(encoded, key.String()...), ',')
	}
	n := exactValue(key)
	if n.Negative {
		encoded = append(encoded, '-')
	}
	return binary.AppendVarint(append(append(encoded, n.Digits...), '.'), n.Point)
}
