// Package openapi holds the OpenAPI 3.1 description of Synod's API.
//
// Its source is the YAML in this folder: api.yaml opens the document, and each
// other file adds the paths and components of one topic. tests/openapi holds real
// requests and replies to it, and fails on whatever it leaves out.
package openapi

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/strictyaml"
)

//go:embed *.yaml
var source embed.FS

// JSON returns the document, which the caller must not change.
var JSON = sync.OnceValue(func() []byte {
	text, err := assemble(source)
	if err != nil {
		panic(err)
	}
	return text
})

// topic is one source file.
type topic struct {
	// Head holds the document's members other than paths and components.
	Head       strictyaml.JSON                       `yaml:"head"`
	Paths      map[string]strictyaml.JSON            `yaml:"paths"`
	Components map[string]map[string]strictyaml.JSON `yaml:"components"`
}

type members map[string]jsontext.Value

type document struct {
	Head       jsontext.Value     `json:",embed"`
	Paths      members            `json:"paths"`
	Components map[string]members `json:"components"`
}

func assemble(files fs.FS) ([]byte, error) {
	names, err := fs.Glob(files, "*.yaml")
	if err != nil {
		return nil, err
	}
	whole := document{Paths: members{}, Components: map[string]members{}}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		var t topic
		if err := strictyaml.Decode(name, string(text), &t); err != nil {
			return nil, err
		}
		if err := whole.add(t); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return json.Marshal(whole, json.Deterministic(true), jsontext.WithIndent("  "))
}

func (d *document) add(t topic) error {
	if t.Head.Text != nil {
		d.Head = t.Head.Text
	}
	for kind, components := range t.Components {
		if d.Components[kind] == nil {
			d.Components[kind] = members{}
		}
		if err := d.Components[kind].add(components); err != nil {
			return err
		}
	}
	return d.Paths.add(t.Paths)
}

func (m members) add(more map[string]strictyaml.JSON) error {
	for name, value := range more {
		if m[name] != nil {
			return fmt.Errorf("%s is in another file too", name)
		}
		m[name] = value.Text
	}
	return nil
}
