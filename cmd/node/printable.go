package main

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// printable keeps text from elsewhere on one line, and from acting on a
// terminal. It escapes as JSON does, so the inside of a JSON string keeps its
// meaning.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
