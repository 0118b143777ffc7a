package strictyaml

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	maxDepth = 100
	// Aliases may add this much to a document, counting nodeBytes for each node
	// besides its text.
	maxAliasBytes = 4 << 20
	nodeBytes     = 16
)

type kind string

// A kind reads well in an error.
const (
	kindNull    kind = "nothing"
	kindBool    kind = "true or false"
	kindNumber  kind = "a number"
	kindText    kind = "text"
	kindList    kind = "a list"
	kindMapping kind = "a mapping"
)

// node is a part of a document whose aliases and merges have been spelled out.
type node struct {
	kind kind
	// line is that of the node's key, if it is a list or a mapping that has one.
	line int
	// text is a scalar as it was written, and json is its value unless it is text.
	text, json string
	// key and keyLine are set in the children of a mapping.
	key      string
	keyLine  int
	children []*node
}

// parse returns the one document of text.
func parse(path, text string) (*node, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if err := checkCharacters(path, text); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	switch err := decoder.Decode(&first); {
	case errors.Is(err, io.EOF), err == nil && len(first.Content) == 0:
		return &node{kind: kindNull, line: 1, json: "null"}, nil
	case err != nil:
		return nil, syntaxError(path, text, err)
	}
	switch err := decoder.Decode(&second); {
	case err == nil:
		return nil, Errorf(path, second.Line, "a second document starts here, and the file may have only one")
	case !errors.Is(err, io.EOF):
		return nil, syntaxError(path, text, err)
	}
	e := expander{path: path}
	return e.expand(first.Content[0], 0, 0)
}

// checkCharacters is here because the parser finds these faults without a line.
func checkCharacters(path, text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return Errorf(path, number, "the line is not UTF-8")
		}
		for _, r := range line {
			if r < ' ' && r != '\t' && r != '\r' && r != '\n' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff {
				return Errorf(path, number, "the line has the control character %U", r)
			}
		}
	}
	return nil
}

// halfQuoted matches a line such as `read: "admin" in auth.roles`.
var halfQuoted = regexp.MustCompile(`^\s*[\w-]+:\s+("[^"\\]*"|'[^']*')\s*[^\s#']`)

func syntaxError(path, text string, err error) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Errorf(path, 1, "not valid YAML: %v", err)
	}
	// A fault at the end of the file is marked on the line after the last.
	line := min(load.Mark.Line, strings.Count(strings.TrimRight(text, "\r\n"), "\n")+1)
	switch written := strings.Split(text, "\n")[max(line, 1)-1]; {
	case strings.HasPrefix(strings.TrimLeft(written, " "), "\t"):
		return Errorf(path, line, "not valid YAML: the line is indented with a tab; use spaces")
	case halfQuoted.MatchString(written):
		return Errorf(path, line, "not valid YAML: a value that starts with a quote must end with it; put the whole value in the other kind of quotes")
	}
	if from := load.ContextMark.Line; from > 0 && from < line {
		return Errorf(path, line, "not valid YAML: %s, %s that starts on line %d", load.Message, load.ContextMsg, from)
	}
	return Errorf(path, line, "not valid YAML: %s", load.Message)
}

type expander struct {
	path       string
	aliasBytes int
}

// expand converts a node. aliasLine is that of the outermost alias that led to it, or 0.
func (e *expander) expand(from *yaml.Node, depth, aliasLine int) (*node, error) {
	if aliasLine > 0 {
		if e.aliasBytes += nodeBytes + len(from.Value); e.aliasBytes > maxAliasBytes {
			return nil, Errorf(e.path, aliasLine, "aliases add more than %d bytes to the file", maxAliasBytes)
		}
	}
	switch {
	case depth > maxDepth:
		return nil, Errorf(e.path, from.Line, "values are nested more than %d deep, or an alias contains itself", maxDepth)
	case from.Style&yaml.TaggedStyle != 0 && (from.Tag != "!!str" || from.Kind != yaml.ScalarNode):
		return nil, Errorf(e.path, from.Line, "the tag %s is not supported; put text that starts with ! in quotes", from.Tag)
	case from.Kind == yaml.AliasNode:
		if aliasLine == 0 {
			aliasLine = from.Line
		}
		return e.expand(from.Alias, depth+1, aliasLine)
	case from.Kind == yaml.ScalarNode:
		return scalar(from), nil
	}
	children := make([]*node, len(from.Content))
	for i, child := range from.Content {
		var err error
		if children[i], err = e.expand(child, depth+1, aliasLine); err != nil {
			return nil, err
		}
	}
	if from.Kind == yaml.SequenceNode {
		return &node{kind: kindList, line: from.Line, children: children}, nil
	}
	return e.mapping(from, children)
}

// mapping pairs up keys and values, which alternate in parts.
func (e *expander) mapping(from *yaml.Node, parts []*node) (*node, error) {
	n := &node{kind: kindMapping, line: from.Line}
	lines := map[string]int{}
	var merged []*node
	for i := 0; i+1 < len(parts); i += 2 {
		key, value := parts[i], parts[i+1]
		if !key.scalar() {
			return nil, Errorf(e.path, key.line, "a key must be text, not %s", key.kind)
		}
		if first, repeated := lines[key.text]; repeated {
			return nil, Errorf(e.path, key.line, "the key %q is repeated; it is first on line %d", key.text, first)
		}
		lines[key.text] = key.line
		value.key, value.keyLine = key.text, key.line
		if !value.scalar() || value.text == "" {
			value.line = key.line
		}
		switch {
		case key.text != "<<" || from.Content[i].Style != 0:
			n.children = append(n.children, value)
		case value.kind == kindList:
			merged = value.children
		default:
			merged = []*node{value}
		}
	}
	for _, source := range merged {
		if source.kind != kindMapping {
			return nil, Errorf(e.path, source.line, "<< merges mappings, not %s", source.kind)
		}
		for _, value := range source.children {
			if _, set := lines[value.key]; !set {
				lines[value.key] = value.keyLine
				n.children = append(n.children, value)
			}
		}
	}
	return n, nil
}

func (n *node) scalar() bool { return n.kind != kindList && n.kind != kindMapping }
