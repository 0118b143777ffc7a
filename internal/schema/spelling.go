package schema

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// checking lists the keywords that a value would pass unchecked if they were misspelt.
func checking() []string {
	return strings.Fields(`$ref type enum const required properties items prefixItems contains
		allOf anyOf oneOf not if then else pattern minLength maxLength minItems maxItems uniqueItems
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minContains maxContains
		minProperties maxProperties additionalProperties patternProperties propertyNames
		dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties`)
}

// misspelling returns the first key of one of the parts that is nearly a keyword.
func misspelling(text []byte, parts map[*jsonschema.Schema]*node) *Fault {
	isPart, keywords := map[string]bool{}, checking()
	for part := range parts {
		isPart[pointerOf(part)] = true
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for decoder.PeekKind() != 0 {
		// The text is valid.
		token, _ := decoder.ReadToken()
		if kind, read := decoder.StackIndex(decoder.StackDepth()); kind != '{' || read%2 == 0 {
			continue
		}
		key := token.String()
		if slices.Contains(keywords, key) {
			continue
		}
		i := slices.IndexFunc(keywords, func(keyword string) bool { return resembles(key, keyword) })
		if i >= 0 && isPart[string(decoder.StackPointer().Parent())] {
			return &Fault{Pointer: string(decoder.StackPointer()), Message: fmt.Sprintf("this is no keyword, and would check nothing; did you mean %q?", keywords[i])}
		}
	}
	return nil
}

// resembles allows for case and word separators, and in longer words for one slip:
// a letter added, dropped or changed, or two swapped.
func resembles(key, keyword string) bool {
	const shortWord = 4
	if len(key) > 2*len(keyword) {
		return false
	}
	a, b := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", "")), strings.ToLower(keyword)
	if len(keyword) < shortWord {
		return a == b
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
