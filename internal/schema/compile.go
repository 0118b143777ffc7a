// Package schema holds records and intents to a JSON Schema.
//
// A check's verdict, wording and cost depend only on the schema and the value,
// and the cost is bounded. Numbers are exact, and nothing is ever fetched.
//
// A library checks the schema and resolves its references. It does not check
// values: it visits members in map order, cannot be stopped, and expands
// 1e999999999.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/internal/jsonvalue"
)

// Limits on a schema.
const (
	maxValues   = 10_000
	maxExponent = 1000
)

// base is where the library believes the schema to be.
const base = "synod:///schema"

// Schema is a compiled schema, safe for concurrent use.
type Schema struct {
	// Misspelt, if set, is a key that JSON Schema allows but its author cannot have meant.
	Misspelt *Fault
	root     *node
}

// Fault is a mistake in a schema.
type Fault struct {
	// Pointer is the JSON Pointer of the part at fault, or of one around it.
	Pointer string
	Message string
}

func (f *Fault) Error() string { return strings.TrimPrefix(f.Pointer+": "+f.Message, ": ") }

// Compile reads a schema from valid JSON. Its error is a [*Fault].
func Compile(text []byte) (*Schema, error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, &Fault{Message: err.Error()}
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(base, document); err != nil {
		return nil, libraryFault(err, text)
	}
	compiled, err := compiler.Compile(base)
	if err != nil {
		return nil, libraryFault(err, text)
	}
	t := translator{nodes: map[*jsonschema.Schema]*node{}}
	root := t.node(compiled)
	if t.checkLoops(); t.fault != nil {
		return nil, t.fault
	}
	return &Schema{root: root, Misspelt: misspelling(text, t.nodes)}, nil
}

// checkSize keeps the library from what would take it long.
func checkSize(text []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for count := 0; ; count++ {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if count > 2*maxValues {
			return &Fault{Message: fmt.Sprintf("a schema may have about %d values at most", maxValues)}
		}
		if token.Kind() != '0' {
			continue
		}
		if point := jsonvalue.ParseNumber(token.String()).Point; max(point, -point) > maxExponent {
			return &Fault{Pointer: string(decoder.StackPointer()), Message: fmt.Sprintf("a number's exponent may be %d at most", maxExponent)}
		}
	}
	if _, err := canonical.Value(text); err != nil {
		return &Fault{Message: "the schema " + err.Error()}
	}
	return nil
}

func libraryFault(err error, text []byte) *Fault {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return firstCause(cause)
		}
	}
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		name := strings.TrimPrefix(load.URL, "synod:///")
		return &Fault{Pointer: referenceTo(text, name), Message: fmt.Sprintf("%.200q is not part of the schema, and nothing is fetched", name)}
	}
	if missing, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		name := strings.TrimPrefix(missing.URL, base)
		return &Fault{Pointer: referenceTo(text, name), Message: fmt.Sprintf("the schema has no part %.200q", name)}
	}
	return &Fault{Message: strings.ReplaceAll(err.Error(), base, "")}
}

// firstCause picks the same cause whatever order the library found them in.
func firstCause(err *jsonschema.ValidationError) (first *Fault) {
	if len(err.Causes) == 0 {
		var pointer jsontext.Pointer
		for _, token := range err.InstanceLocation {
			pointer = pointer.AppendToken(token)
		}
		bare := jsonschema.ValidationError{ErrorKind: err.ErrorKind}
		return &Fault{Pointer: string(pointer), Message: strings.TrimPrefix(bare.Error(), "at '': ")}
	}
	for _, cause := range err.Causes {
		if fault := firstCause(cause); first == nil || fault.Pointer < first.Pointer {
			first = fault
		}
	}
	return first
}

// referenceTo returns the pointer of the first $ref or $schema that names
// target. The library's errors do not say where it is.
func referenceTo(text []byte, target string) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return ""
		}
		if token.Kind() == '"' && strings.HasPrefix(token.String(), target) {
			if pointer := decoder.StackPointer(); pointer.LastToken() == "$ref" || pointer.LastToken() == "$schema" {
				return string(pointer)
			}
		}
	}
}

// pointerOf returns where a part of the schema is, or "" if it is elsewhere.
func pointerOf(part *jsonschema.Schema) string {
	fragment, own := strings.CutPrefix(part.Location, base+"#")
	pointer, err := url.PathUnescape(fragment)
	if !own || err != nil {
		return ""
	}
	return pointer
}
