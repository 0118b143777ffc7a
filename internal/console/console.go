// Package console holds the files of the admin console.
//
// The page loads nothing but these files, and calls nothing but the public API of
// the node that served it. Its source is in web/, which `make generate` bundles.
package console

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
)

// Policy is the Content-Security-Policy to serve the files with. Besides keeping
// the page to its origin, it has the browser refuse to turn any string into markup.
const Policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var (
	//go:embed static/index.html
	page []byte
	//go:embed static/icon.svg
	icon []byte
	//go:embed static/console_gen.js
	script []byte
	//go:embed static/console_gen.css
	style []byte
)

// File is one file of the console.
type File struct {
	Type, ETag string
	Body       []byte
}

// Files returns the console's files by name. The page's name is empty.
func Files() map[string]File {
	return map[string]File{
		"":                newFile("text/html; charset=utf-8", page),
		"icon.svg":        newFile("image/svg+xml", icon),
		"console_gen.js":  newFile("text/javascript; charset=utf-8", script),
		"console_gen.css": newFile("text/css; charset=utf-8", style),
	}
}

func newFile(mediaType string, body []byte) File {
	sum := sha256.Sum256(body)
	// The tag is weak because it also stands for the compressed file.
	return File{Type: mediaType, ETag: fmt.Sprintf(`W/"%x"`, sum[:12]), Body: body}
}
