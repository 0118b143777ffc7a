package main

import (
	"fmt"
	"slices"
	"strings"
)

// figure is one number that a run yields. The first of a run has no name: it is
// the one that the workload is about.
type figure struct {
	name  string
	unit  string
	value float64
}

// describe puts a run's figures on one line.
func describe(figures []figure) string {
	parts := make([]string, len(figures))
	for i, f := range figures {
		parts[i] = strings.TrimSpace(fmt.Sprintf("%s %s %s", f.name, formatFigure(f.value), f.unit))
	}
	return strings.Join(parts, "; ")
}

// row is one figure of one workload, over all systems and rounds.
type row struct {
	Workload string `json:"workload"`
	Figure   string `json:"figure,omitempty"`
	Unit     string `json:"unit"`
	// Values has one for each round, by system name.
	Values map[string][]float64 `json:"values"`
}

// addRun files the figures of one run under their rows.
func addRun(rows []row, workload, system string, figures []figure) []row {
	for _, f := range figures {
		at := slices.IndexFunc(rows, func(r row) bool { return r.Workload == workload && r.Figure == f.name })
		if at < 0 {
			at, rows = len(rows), append(rows, row{workload, f.name, f.unit, map[string][]float64{}})
		}
		rows[at].Values[system] = append(rows[at].Values[system], f.value)
	}
	return rows
}

// headline returns the row that a workload is about, or an empty one.
func headline(rows []row, workload string) row {
	for _, r := range rows {
		if r.Workload == workload && r.Figure == "" {
			return r
		}
	}
	return row{}
}
