package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/synodsync/synod/internal/expect"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names a page's headings as GitHub does.
func anchors(markdown string) (names []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(parse(markdown).prose, -1) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name += "-" + strconv.Itoa(seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

func resolves(files fs.FS, from, target string) bool {
	name, anchor, _ := strings.Cut(target, "#")
	if name != "" {
		from = path.Join(path.Dir(from), name)
	}
	if anchor == "" {
		_, err := fs.Stat(files, from)
		return err == nil
	}
	text, err := fs.ReadFile(files, from)
	return err == nil && slices.Contains(anchors(string(text)), anchor)
}

func brokenLinks(t *testing.T, files fs.FS) (broken []string) {
	t.Helper()
	expect.Must(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".synod", "bin", "dist", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".md":
			return nil
		}
		text, err := fs.ReadFile(files, name)
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(parse(string(text)).prose, ""), -1) {
			if target := match[1]; !strings.Contains(target, "://") && !resolves(files, name, target) {
				broken = append(broken, name+": "+target)
			}
		}
		return err
	}))
	return broken
}

func TestEveryLinkResolves(t *testing.T) {
	expect.Equal(t, "broken links", brokenLinks(t, os.DirFS(root)), nil)
}

func TestABrokenLinkIsFound(t *testing.T) {
	files := fstest.MapFS{
		"a.md":      {Data: []byte("# Top\n[1](docs/b.md#the-x-key) [2](docs/b.md#the-x-key-1) [3](docs) [4](#top) `f[5](x)` [6](c.md) [7](#end)")},
		"docs/b.md": {Data: []byte("# The `x` key\n## The x, key\n```\n# Comment\n```\n[8](../a.md) [9](a.md) [10](#comment)")},
	}
	expect.Equal(t, "broken links", brokenLinks(t, files), []string{"a.md: c.md", "a.md: #end", "docs/b.md: a.md", "docs/b.md: #comment"})
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(root), "docs/*.md")
	expect.Must(t, err)
	readme := read(t, "README.md")
	for _, name := range pages {
		if !strings.Contains(readme, "]("+name+")") {
			t.Errorf("the README has no link to %s", name)
		}
	}
}
