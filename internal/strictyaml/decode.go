// Package strictyaml reads one YAML document into Go values, and passes over
// nothing: an unknown or repeated key, a wrong type, an integer that does not
// fit, a second document and aliases that blow up are all errors.
//
// Every error is an [*Error] in plain words, and the same text always gives the
// same one.
package strictyaml

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Decode reads text, the content of the file at path, into what target points to.
//
// It fills the fields of structs that are tagged `yaml:"key"` or
// `yaml:"key,required"`, maps, slices, pointers, strings, booleans, integers, an
// [encoding.TextUnmarshaler] from any single value, and this package's own
// types. What the file leaves out keeps its value. A key with nothing after it,
// like an empty file, is an empty mapping or list. Any other type panics.
func Decode(path, text string, target any) error {
	root, err := parse(path, text)
	if err != nil {
		return err
	}
	return decoder{path: path}.value(root, reflect.ValueOf(target).Elem())
}

// decoder is a place in a document.
type decoder struct {
	path string
	// where is the way from the top, such as shop.pack.cost or levels[2].
	where string
}

type decodable interface {
	decode(d decoder, n *node) error
}

func (d decoder) member(child *node) decoder {
	// A long key is cut, or each value below it would cost its length.
	return decoder{path: d.path, where: strings.TrimPrefix(fmt.Sprintf("%s.%.64s", d.where, child.key), ".")}
}

func (d decoder) subject() string { return cmp.Or(d.where, "the file") }

func (d decoder) mismatch(n *node, want kind) error {
	found := string(n.kind)
	switch n.kind {
	case kindText:
		found = fmt.Sprintf("the text %.40q", n.text)
	case kindNumber, kindBool:
		if found = fmt.Sprintf("%.40s", n.text); want == kindText {
			found += "; put it in quotes"
		}
	case kindNull:
		found = "empty"
	}
	return Errorf(d.path, n.line, "%s must be %s, not %s", d.subject(), want, found)
}

func (d decoder) expectOrNull(n *node, want kind) error {
	if n.kind != want && n.kind != kindNull {
		return d.mismatch(n, want)
	}
	return nil
}

func (d decoder) value(n *node, v reflect.Value) error {
	switch target := v.Addr().Interface().(type) {
	case decodable:
		return target.decode(d, n)
	case encoding.TextUnmarshaler:
		return d.unmarshal(n, target)
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(n, v.Elem())
	case reflect.Struct:
		return d.fields(n, v)
	case reflect.Map:
		return d.entries(n, v)
	case reflect.Slice:
		return d.items(n, v)
	case reflect.String:
		if n.kind != kindText {
			return d.mismatch(n, kindText)
		}
		v.SetString(n.text)
		return nil
	case reflect.Bool:
		if n.kind != kindBool {
			return d.mismatch(n, kindBool)
		}
		v.SetBool(n.json == "true")
		return nil
	default:
		return d.integer(n, v)
	}
}

func (d decoder) unmarshal(n *node, target encoding.TextUnmarshaler) error {
	var text Scalar
	if err := text.decode(d, n); err != nil {
		return err
	}
	if err := target.UnmarshalText([]byte(text)); err != nil {
		return Errorf(d.path, n.line, "%s: %v", d.subject(), err)
	}
	return nil
}

func (d decoder) integer(n *node, v reflect.Value) error {
	if !v.CanInt() && !v.CanUint() {
		panic("strictyaml: cannot decode into " + v.Type().String())
	}
	if n.kind != kindNumber || strings.ContainsAny(n.json, ".eE") {
		return d.mismatch(n, "a whole number")
	}
	if v.CanInt() {
		if i, err := strconv.ParseInt(n.json, 10, v.Type().Bits()); err == nil {
			v.SetInt(i)
			return nil
		}
	} else if u, err := strconv.ParseUint(n.json, 10, v.Type().Bits()); err == nil {
		v.SetUint(u)
		return nil
	}
	return Errorf(d.path, n.line, "%s is out of range: %.40s", d.subject(), n.text)
}

func (d decoder) items(n *node, v reflect.Value) error {
	if err := d.expectOrNull(n, kindList); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.children), len(n.children)))
	for i, child := range n.children {
		item := decoder{path: d.path, where: d.where + "[" + strconv.Itoa(i) + "]"}
		if err := item.value(child, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) entries(n *node, v reflect.Value) error {
	if err := d.expectOrNull(n, kindMapping); err != nil {
		return err
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.children)))
	for _, child := range n.children {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := d.member(child).value(&node{kind: kindText, line: child.keyLine, text: child.key}, key); err != nil {
			return err
		}
		if err := d.member(child).value(child, value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func (d decoder) fields(n *node, v reflect.Value) error {
	if err := d.expectOrNull(n, kindMapping); err != nil {
		return err
	}
	var keys, missing []string
	var fields []reflect.Value
	for field, value := range v.Fields() {
		key, required := strings.CutSuffix(field.Tag.Get("yaml"), ",required")
		if key != "" {
			keys, fields = append(keys, key), append(fields, value)
		}
		if required {
			missing = append(missing, key)
		}
	}
	for _, child := range n.children {
		i := slices.Index(keys, child.key)
		if i < 0 {
			return Errorf(d.path, child.keyLine, "unknown key %.40q in %s; the keys are %s", child.key, d.subject(), strings.Join(keys, ", "))
		}
		if err := d.member(child).value(child, fields[i]); err != nil {
			return err
		}
		missing = slices.DeleteFunc(missing, func(key string) bool { return key == child.key })
	}
	if len(missing) > 0 {
		return Errorf(d.path, n.line, "%s needs the key %q", d.subject(), missing[0])
	}
	return nil
}
