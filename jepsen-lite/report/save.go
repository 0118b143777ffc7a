// Package report writes what a run leaves behind: its history as JSON,
// and one HTML page that needs no other file. Whatever nodes or clients said
// appears in it as text, never as markup.
package report

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/synodsync/synod/jepsen-lite/check"
	"github.com/synodsync/synod/jepsen-lite/history"
)

// The files of a run.
const (
	PageFile    = "report.html"
	HistoryFile = "history.json.gz"
)

// Save writes a run's history and page into a folder. replay is the command that
// repeats the run.
func Save(dir string, h *history.History, verdicts []*check.Verdict, replay string) error {
	return errors.Join(
		create(filepath.Join(dir, PageFile), func(w io.Writer) error { return Write(w, h, verdicts, replay) }),
		create(filepath.Join(dir, HistoryFile), func(w io.Writer) error {
			// The level is valid.
			packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			return errors.Join(json.NewEncoder(packed).Encode(h), packed.Close())
		}),
	)
}

func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(write(buffered), buffered.Flush(), file.Close())
}
