package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/goccy/go-json"
)

// loadRows takes no file, or one that is not there yet, for an empty one.
func loadRows(file string) (rows []row, err error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &rows)
	}
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", file, err)
	}
	return rows, nil
}

func saveRows(file string, rows []row) error {
	text, err := json.MarshalIndent(rows, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(text, '\n'), 0o644)
}

// mergeRows replaces a workload whole, so that no ratio mixes two runs of it.
func mergeRows(old, fresh []row) []row {
	kept := slices.DeleteFunc(slices.Clone(old), func(r row) bool { return headline(fresh, r.Workload).Values != nil })
	return append(kept, fresh...)
}
