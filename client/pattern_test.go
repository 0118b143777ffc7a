package client_test

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// tree decodes JSON with its numbers kept as text. A value that is not bytes is encoded first.
func tree(value any) (decoded any) {
	data, raw := value.([]byte)
	if !raw {
		var err error
		if data, err = json.Marshal(value); err != nil {
			panic(err)
		}
	}
	decoder := stdjson.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if len(data) > 0 && decoder.Decode(&decoded) != nil {
		panic("not JSON: " + string(data))
	}
	return decoded
}

// bindings holds the values of a scenario's placeholders.
type bindings map[string]string

var placeholder = regexp.MustCompile(`\$[a-z]+`)

func (b bindings) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return b[name] })
}

// match follows the scenarios' README.
func (b bindings) match(path string, want, got any) error {
	mismatch := fmt.Errorf("%s is %v, want %v", path, got, want)
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		if !ok || len(want) == 0 && len(object) > 0 {
			return mismatch
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if err := b.match(path+"."+name, want[name], object[name]); err != nil {
				return err
			}
		}
		return nil
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			return mismatch
		}
		for i := range want {
			if err := b.match(fmt.Sprintf("%s[%d]", path, i), want[i], list[i]); err != nil {
				return err
			}
		}
		return nil
	case string:
		if text, _ := got.(string); strings.HasPrefix(want, "$") {
			if b[want] == "" && text != "" && !slices.Contains(slices.Collect(maps.Values(b)), text) {
				b[want] = text
			}
			if text != "" && b[want] == text {
				return nil
			}
		}
	}
	if want == got || got == nil && (want == false || want == stdjson.Number("0")) {
		return nil
	}
	return mismatch
}
