package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// replaceFile writes a file with mode 0600. If write fails, any file of that name
// stays as it was.
func replaceFile(path string, write func(io.Writer) error) error {
	// A device or a pipe must be written to, never replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		// The draft's name means nothing to whoever asked for path.
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
		}
		return err
	}
	if err = errors.Join(write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}
