package app

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/synodsync/synod/internal/strictyaml"
	"github.com/synodsync/synod/protocol"
)

// Limits on an app's text, which travels in one request and in every log.
const (
	maxFileBytes = 1 << 20
	maxAppBytes  = 2 << 20
)

// CompileNew is Compile for an app that is yet to be deployed. It also refuses
// likely mistakes. These may grow in number, so a stored app is not held to them.
func CompileNew(files map[string]string) (*App, error) {
	app, err := Compile(files)
	if err == nil && app.slip != nil {
		return nil, invalid(app.slip)
	}
	return app, err
}

// Compile checks and compiles app.yaml and the files that it names, and ignores
// any others. Its error is a [*protocol.Problem] whose detail starts "file:line: ".
func Compile(files map[string]string) (*App, error) {
	cleaned := make(map[string]string, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		clean, err := cleanPath(name)
		if _, twice := cleaned[clean]; twice {
			err = fmt.Errorf("the file %q is given twice", clean)
		}
		if err != nil {
			return nil, invalid(faultAt(1, "%v", err))
		}
		cleaned[clean] = files[name]
	}
	app, err := compile(&folder{open: func(name string) (string, error) {
		if text, found := cleaned[name]; found {
			return text, nil
		}
		return "", fs.ErrNotExist
	}})
	if err != nil {
		return nil, invalid(err)
	}
	return app, nil
}

// Read returns the files of the app in dir, as [App.Files] would. A broken app
// gives the error of [Compile], with the files that were read before it.
func Read(dir string) (map[string]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("read the app: %w", err)
	}
	defer root.Close()
	f := &folder{open: func(name string) (string, error) { return readFile(root, name) }}
	if _, err := compile(f); err != nil {
		return f.files, invalid(err)
	}
	return f.files, nil
}

func readFile(root *os.Root, name string) (string, error) {
	// Opening a pipe would wait for ever.
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("it is not a file")
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// Whatever its line ends, a file that is cut here is still too large.
	content, err := io.ReadAll(io.LimitReader(file, 4*maxFileBytes))
	return string(content), err
}

func invalid(err error) error { return protocol.Errorf(protocol.CodeInvalidRequest, "%v", err) }

// folder hands out an app's files, and remembers those that were asked for.
type folder struct {
	open  func(name string) (string, error)
	files map[string]string
	bytes int
}

// read returns the file that app.yaml names on a line, with its plain name.
func (f *folder) read(written string, line int) (name, content string, err error) {
	if name, err = cleanPath(written); err != nil {
		return "", "", faultAt(line, "%v", err)
	}
	if content, known := f.files[name]; known {
		return name, content, nil
	}
	switch content, err = f.open(name); {
	case errors.Is(err, fs.ErrNotExist):
		return "", "", faultAt(line, "the app has no file %q", name)
	case err != nil:
		return "", "", faultAt(line, "cannot read %q: %v", name, err)
	}
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(content, "\ufeff"))
	if f.files == nil {
		f.files = map[string]string{}
	}
	f.files[name], f.bytes = content, f.bytes+len(content)
	return name, content, f.check(name, content)
}

// readSettings refuses an empty file. That is what a failed save leaves, and
// deploying it would drop every rule or price.
func (f *folder) readSettings(written string, line int) (name, content string, err error) {
	if name, content, err = f.read(written, line); err == nil && strings.TrimSpace(content) == "" {
		err = strictyaml.Errorf(name, 1, "the file is empty; write {} if it is meant to declare nothing")
	}
	return name, content, err
}

func (f *folder) check(name, content string) error {
	switch {
	case len(content) > maxFileBytes:
		return strictyaml.Errorf(name, 1, "the file has more than %d bytes", maxFileBytes)
	case f.bytes > maxAppBytes:
		return strictyaml.Errorf(name, 1, "with this file, the app has more than %d bytes", maxAppBytes)
	}
	number := 0
	for line := range strings.Lines(content) {
		if number++; !utf8.ValidString(line) {
			return strictyaml.Errorf(name, number, "the line is not UTF-8; save the file as UTF-8")
		}
	}
	return nil
}

func cleanPath(name string) (string, error) {
	clean := path.Clean(name)
	if strings.ContainsAny(name, `\:`) {
		return "", fmt.Errorf("the path %.256q must be written with /, from the app's folder", name)
	}
	if !fs.ValidPath(clean) || protocol.CheckID(clean) != nil {
		return "", fmt.Errorf("the path %.256q does not name a file within the app's folder", name)
	}
	return clean, nil
}
