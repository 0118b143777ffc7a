package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const noFigure = "–"

// tables renders the rows as Markdown: the workloads' own figures, those of hard
// cases beside their plain counterparts, and then the rest.
func tables(columns []system, works []workload, rows []row) string {
	return table(columns, works, rows) + cliffTable(works, rows) + detailTable(columns, rows)
}

// table has a line for each workload. If Synod ran, a ratio follows each peer.
func table(columns []system, works []workload, rows []row) string {
	compared := slices.ContainsFunc(columns, func(s system) bool { return s.name == subject })
	hasRatio := func(s system) bool { return compared && s.name != subject }

	header := []string{"Work", "Unit"}
	for _, s := range columns {
		header = append(header, s.title)
		if hasRatio(s) {
			header = append(header, "Ratio")
		}
	}
	var lines [][]string
	for _, w := range works {
		r := headline(rows, w.name)
		if r.Values == nil {
			continue
		}
		cells := []string{w.title, r.Unit}
		for _, s := range columns {
			cells = append(cells, figureCell(r.Values[s.name]))
			if hasRatio(s) {
				cells = append(cells, ratioCell(ratio(r.Values[subject], r.Values[s.name], w.lowerIsBetter)))
			}
		}
		lines = append(lines, cells)
	}
	return markdown(header, 2, lines)
}

func cliffTable(works []workload, rows []row) string {
	var lines [][]string
	for _, w := range works {
		hard, plain := headline(rows, w.name).Values[subject], headline(rows, w.plain).Values[subject]
		if times, known := ratio(hard, plain, w.lowerIsBetter); known {
			lines = append(lines, []string{w.title, w.plain, figureCell(hard), figureCell(plain), ratioCell(times, known)})
		}
	}
	return markdown([]string{"Work", "Plain row", "Synod", "On the plain row", "Ratio"}, 2, lines)
}

func detailTable(columns []system, rows []row) string {
	header := []string{"Row", "Figure", "Unit"}
	for _, s := range columns {
		header = append(header, s.title)
	}
	var lines [][]string
	for _, r := range rows {
		if r.Figure == "" {
			continue
		}
		cells := []string{r.Workload, r.Figure, r.Unit}
		for _, s := range columns {
			cells = append(cells, figureCell(r.Values[s.name]))
		}
		lines = append(lines, cells)
	}
	return markdown(header, 3, lines)
}

// markdown aligns the columns after the labels to the right, and leaves out an empty table.
func markdown(header []string, labels int, lines [][]string) string {
	if len(lines) == 0 {
		return ""
	}
	rule := append(slices.Repeat([]string{"---"}, labels), slices.Repeat([]string{"---:"}, len(header)-labels)...)
	var text strings.Builder
	for _, cells := range append([][]string{header, rule}, lines...) {
		text.WriteString(tableLine(cells))
	}
	return text.String() + "\n"
}

func tableLine(cells []string) string {
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func figureCell(figures []float64) string {
	if len(figures) == 0 {
		return noFigure
	}
	s := summarize(figures)
	if len(figures) == 1 {
		return formatFigure(s.median)
	}
	return fmt.Sprintf("%s (%s to %s)", formatFigure(s.median), formatFigure(s.low), formatFigure(s.high))
}

func ratioCell(ratio float64, known bool) string {
	if !known {
		return noFigure
	}
	return fmt.Sprintf("%.2f", ratio)
}

func formatFigure(figure float64) string {
	if figure < 100 {
		return strings.TrimSuffix(strconv.FormatFloat(figure, 'f', 2, 64), ".00")
	}
	digits := strconv.FormatFloat(figure, 'f', 0, 64)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
