package main

import (
	"fmt"
	"io"
	"os"
	"slices"
)

// report prints the rows, and writes the files that the plan asks for.
func (p plan) report(out io.Writer, saved, measured []row) error {
	rows := mergeRows(saved, measured)
	if len(rows) == 0 {
		return nil
	}
	columns := slices.DeleteFunc(systems(""), func(s system) bool {
		return !slices.ContainsFunc(rows, func(r row) bool { return r.Values[s.name] != nil })
	})
	works := allWorkloads(groups(p.sizes))
	text := tables(columns, works, rows)
	if len(measured) > 0 {
		text += conditions(p) + "\n"
	}
	if _, err := fmt.Fprint(out, text); err != nil {
		return err
	}
	if p.figuresFile != "" {
		if err := saveRows(p.figuresFile, rows); err != nil {
			return err
		}
	}
	if p.chartFile == "" {
		return nil
	}
	peers := slices.DeleteFunc(columns, func(s system) bool { return s.name == subject })
	return os.WriteFile(p.chartFile, []byte(chart(peers, works, rows)), 0o644)
}
