package strictyaml

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON is any part of a document, as JSON. Its zero value is a part left out.
type JSON struct {
	// Text has the members in the file's order, and numbers with all their digits.
	Text []byte
	root *node
}

func (j *JSON) decode(_ decoder, n *node) error {
	*j = JSON{Text: appendJSON(nil, n), root: n}
	return nil
}

// Line returns the line of the part that a JSON Pointer names, or else that of
// the nearest part around it. It is 0 for the zero JSON.
func (j JSON) Line(pointer string) int {
	n := j.root
	if n == nil {
		return 0
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		i := slices.IndexFunc(n.children, func(child *node) bool { return child.key == token })
		if index, err := strconv.Atoi(token); err == nil && n.kind == kindList {
			i = index
		}
		if i < 0 || i >= len(n.children) {
			break
		}
		n = n.children[i]
	}
	return n.line
}

func appendJSON(dst []byte, n *node) []byte {
	switch n.kind {
	case kindText:
		return appendQuoted(dst, n.text)
	case kindList:
		return append(appendChildren(append(dst, '['), n), ']')
	case kindMapping:
		return append(appendChildren(append(dst, '{'), n), '}')
	default:
		return append(dst, n.json...)
	}
}

func appendChildren(dst []byte, n *node) []byte {
	for i, child := range n.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.kind == kindMapping {
			dst = append(appendQuoted(dst, child.key), ':')
		}
		dst = appendJSON(dst, child)
	}
	return dst
}

func appendQuoted(dst []byte, text string) []byte {
	// The only error is for text that is not UTF-8, which was refused earlier.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
