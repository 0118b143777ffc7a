package openapi

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/synodsync/synod/internal/expect"
)

func TestTopicsAreJoined(t *testing.T) {
	text, err := assemble(fstest.MapFS{
		"a.yaml": {Data: []byte("paths: {/b: {get: 1}}\ncomponents: {schemas: {B: {z: 1, a: 2}}}")},
		"b.yaml": {Data: []byte("head: {openapi: 3.1.0}\npaths: {/a: {put: 2}}\ncomponents: {schemas: {A: {}}}")},
	})
	expect.Must(t, err)
	expect.Equal(t, "the document", strings.Join(strings.Fields(string(text)), ""),
		`{"paths":{"/a":{"put":2},"/b":{"get":1}},"components":{"schemas":{"A":{},"B":{"z":1,"a":2}}},"openapi":"3.1.0"}`)
}

func TestANameInTwoTopicsIsRefused(t *testing.T) {
	for name, text := range map[string]string{"/a": "paths: {/a: {}}", "A": "components: {schemas: {A: {}}}"} {
		_, err := assemble(fstest.MapFS{"a.yaml": {Data: []byte(text)}, "b.yaml": {Data: []byte(text)}})
		expect.Equal(t, "the error", fmt.Sprint(err), "b.yaml: "+name+" is in another file too")
	}
}
