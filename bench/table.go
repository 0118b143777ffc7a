package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const noFigure = "–"

// table renders the rows as Markdown. If Synod ran, a ratio follows each peer.
func table(columns []system, rows []row) string {
	compared := slices.ContainsFunc(columns, func(s system) bool { return s.name == subject })
	hasRatio := func(s system) bool { return compared && s.name != subject }

	header := []string{"Work", "Unit"}
	for _, s := range columns {
		header = append(header, s.title)
		if hasRatio(s) {
			header = append(header, "Ratio")
		}
	}
	rule := append([]string{"---", "---"}, slices.Repeat([]string{"---:"}, len(header)-2)...)
	lines := []string{tableLine(header), tableLine(rule)}
	for _, r := range rows {
		cells := []string{r.workload.title, r.workload.unit}
		for _, s := range columns {
			cells = append(cells, figureCell(r.figures[s.name]))
			if hasRatio(s) {
				cells = append(cells, ratioCell(r, s.name))
			}
		}
		lines = append(lines, tableLine(cells))
	}
	return strings.Join(lines, "")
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

func ratioCell(r row, peer string) string {
	ours, theirs := r.figures[subject], r.figures[peer]
	if len(ours) == 0 || len(theirs) == 0 {
		return noFigure
	}
	return fmt.Sprintf("%.2f", advantage(summarize(ours).median, summarize(theirs).median, r.workload.lowerIsBetter))
}

func formatFigure(figure float64) string {
	if figure < 100 {
		return strconv.FormatFloat(figure, 'f', 2, 64)
	}
	digits := strconv.FormatFloat(figure, 'f', 0, 64)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
