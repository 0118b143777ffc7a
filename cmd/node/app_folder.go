package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/protocol"
)

// loadApp reports a fault in a file with its name and line, as a compiler does.
func loadApp(dir string) (compiled *app.App, err error) {
	if err := checkAppFolder(dir); err != nil {
		return nil, err
	}
	files, err := app.Read(dir)
	if err == nil {
		compiled, err = app.CompileNew(files)
	}
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		err = errors.New(printable(problem.Detail))
	}
	return compiled, err
}

// checkAppFolder explains the two ways to name the wrong place for an app.
func checkAppFolder(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return fmt.Errorf("read the app: %w", err)
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is a file: give the app's folder, such as %s", dir, filepath.Dir(dir))
	}
	if _, err := os.Stat(filepath.Join(dir, "app.yaml")); errors.Is(err, os.ErrNotExist) {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		return fmt.Errorf("the folder %s has no app.yaml", dir)
	}
	return nil
}
