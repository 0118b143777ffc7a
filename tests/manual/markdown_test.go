package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
)

const root = "../.."

// block is a fenced code block.
type block struct {
	line int
	// info follows the opening fence, and lead is the last line of prose before it.
	info, lead, text string
}

// page is a Markdown file, with its prose and its code apart.
type page struct {
	prose  string
	blocks []block
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	expect.Must(t, err)
	return string(text)
}

func parse(text string) (p page) {
	var open *block
	var lead string
	for i, line := range strings.Split(text, "\n") {
		info, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			open, lead = &block{line: i + 1, info: info, lead: lead}, ""
		case isFence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line + "\n"
		case line != "":
			p.prose, lead = p.prose+line+"\n", line
		}
	}
	return p
}
