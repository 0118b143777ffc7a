package script

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// pieceSteps is the price of one string in a list of the parts of another.
const pieceSteps = 3

func (m *machine) stringMethod(s starlark.String, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var err error
	switch name {
	case "format":
		return m.format(s, args, kwargs)
	case "elems", "elem_ords", "codepoints", "codepoint_ords":
		return m.characters(s, name, args, kwargs)
	case "split", "rsplit":
		args, err = m.payForSplit(string(s), args)
	case "join":
		err = m.payForJoin(string(s), args)
	case "replace":
		err = m.payForReplace(string(s), args)
	default:
		err = m.spend(stringSteps(string(s), name, args))
	}
	if err != nil {
		return nil, err
	}
	return m.callLibrary(s, name, args, kwargs)
}

// textArgument returns "" for what the library will refuse or default.
func textArgument(args starlark.Tuple, i int) string {
	if i >= len(args) {
		return ""
	}
	text, _ := starlark.AsString(args[i])
	return text
}

// searchSteps covers a search in which a long needle nearly matches everywhere.
func searchSteps(haystack, needle int) int {
	return (haystack+needle)/readBytes + max(0, haystack-needle)*needle/(16*scanBytes)
}

func stringSteps(s, name string, args starlark.Tuple) int {
	switch argument := textArgument(args, 0); name {
	case "count":
		return searchSteps(len(s), len(argument)) + len(s)/stepBytes
	case "find", "rfind", "index", "rindex", "partition", "rpartition":
		return searchSteps(len(s), len(argument))
	case "startswith", "endswith", "removeprefix", "removesuffix":
		steps := len(argument) / scanBytes
		if len(args) > 0 {
			choices, _ := args[0].(starlark.Tuple)
			for _, choice := range choices {
				steps += 1 + size(choice)/scanBytes
			}
		}
		return steps
	case "strip", "lstrip", "rstrip":
		return (len(s)+len(argument))/stepBytes + len(s)*len(argument)/(2*readBytes)
	case "splitlines":
		return len(s)/readBytes + pieceSteps*strings.Count(s, "\n")
	}
	// The rest look at each character, and may write a longer one in its place.
	return len(s) / 4
}

// characters returns a list, where the library has types whose size cannot be asked.
func (m *machine) characters(s starlark.String, name string, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	if err := m.spend(pieceSteps * len(s)); err != nil {
		return nil, err
	}
	view, err := m.callLibrary(s, name, args, kwargs)
	if err != nil {
		return nil, err
	}
	return starlark.NewList(slices.AppendSeq(make([]starlark.Value, 0, len(s)), starlark.Elements(view.(starlark.Iterable)))), nil
}

// payForSplit also lowers the count to what can be reached, since the library
// allocates by it.
func (m *machine) payForSplit(s string, args starlark.Tuple) (starlark.Tuple, error) {
	separator := textArgument(args, 0)
	if err := m.spend(len(s)/stepBytes + 2*searchSteps(len(s), len(separator))); err != nil {
		return nil, err
	}
	pieces := 1
	if separator != "" {
		pieces += strings.Count(s, separator)
	} else {
		for range strings.FieldsSeq(s) {
			pieces++
		}
	}
	if len(args) == 2 {
		var count int
		if err := starlark.AsInt(args[1], &count); err != nil {
			return nil, err
		}
		args = starlark.Tuple{args[0], starlark.MakeInt(min(count, pieces))}
	}
	return args, m.spend(pieceSteps * pieces)
}

func (m *machine) payForJoin(separator string, args starlark.Tuple) error {
	if len(args) == 0 {
		return nil
	}
	parts, ok := args[0].(starlark.Iterable)
	if err := m.spend(size(args[0])); err != nil || !ok {
		return err
	}
	length := 0
	for part := range starlark.Elements(parts) {
		length += len(separator) + size(part)
	}
	// The result grows as it is written, which costs more than its size.
	return m.spend(2 * length / stepBytes)
}

func (m *machine) payForReplace(s string, args starlark.Tuple) error {
	old, replacement := textArgument(args, 0), textArgument(args, 1)
	if err := m.spend(len(s)/stepBytes + 3*searchSteps(len(s), len(old))); err != nil {
		return err
	}
	count := strings.Count(s, old)
	if len(args) == 3 {
		if limit, err := starlark.AsInt32(args[2]); err == nil && limit >= 0 {
			count = min(count, limit)
		}
	}
	return m.spend(count * (len(replacement) + stepBytes/2) / stepBytes)
}
