package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
)

// Every chart has the same width and margins, so that their times line up.
const (
	chartWidth = 1100.0
	plotLeft   = 130.0
	plotRight  = chartWidth - 20
	plotTop    = 10.0
	axisHeight = 24.0
	rowHeight  = 24.0
	// letterWidth is about how wide a letter of a label is.
	letterWidth = 6.3
)

// chart is a drawing with time running from left to right.
type chart struct {
	Height float64
	Boxes  []box
	Lines  []line
	Dots   []dot
	Labels []label

	from, to time.Duration
	bottom   float64
}

type box struct {
	X, Y, Width, Height float64
	Class, Title        string
}

type line struct {
	X1, Y1, X2, Y2 float64
	Class          string
}

type dot struct {
	X, Y, Radius float64
	Class, Title string
}

type label struct {
	X, Y        float64
	Class, Text string
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// roundStep returns the least of 1, 2, 5, 10 and so on, or of their tenths, that is
// no less than least.
func roundStep(least float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if unit*factor >= least {
			return unit * factor
		}
	}
	return unit * 10
}

func newChart(from, to time.Duration, plotHeight float64) chart {
	const maxTicks = 12
	c := chart{Height: plotTop + plotHeight + axisHeight, from: from, to: max(to, from+time.Millisecond), bottom: plotTop + plotHeight}
	step := time.Duration(math.Round(roundStep(float64(c.to-c.from) / maxTicks)))
	for t := (from + step - 1).Truncate(step); t <= c.to; t += step {
		c.Lines = append(c.Lines, line{c.x(t), plotTop, c.x(t), c.bottom + 4, "grid"})
		c.Labels = append(c.Labels, label{c.x(t), c.bottom + 17, "middle", strconv.FormatFloat(float64(t)/1e9, 'f', -1, 64) + " s"})
	}
	return c
}

func (c *chart) x(t time.Duration) float64 {
	return tenths(plotLeft + (plotRight-plotLeft)*float64(min(max(t, c.from), c.to)-c.from)/float64(c.to-c.from))
}

// span draws a box from one time to another, and the text in it if that fits.
func (c *chart) span(start, end time.Duration, y, height float64, class, title, text string) {
	width := tenths(max(c.x(end)-c.x(start), 1.5))
	c.Boxes = append(c.Boxes, box{c.x(start), tenths(y), width, tenths(height), class, title})
	if text != "" && width > letterWidth*float64(len(text))+6 {
		c.Labels = append(c.Labels, label{c.x(start) + 4, y + height/2 + 4, "within", text})
	}
}

// level draws a line across the chart, and names it in the margin.
func (c *chart) level(y float64, text string) {
	c.Lines = append(c.Lines, line{plotLeft - 4, tenths(y), plotRight, tenths(y), "grid"})
	c.name(y, text)
}

func (c *chart) name(y float64, text string) {
	c.Labels = append(c.Labels, label{plotLeft - 8, tenths(y + 4), "end", text})
}

func laneClass(f history.Fault) string {
	return "lane" + strconv.Itoa(slices.Index(nemesis.Lanes(), f.Lane))
}

func describe(f history.Fault) string {
	return fmt.Sprintf("%s: %s, from %s to %s", f.Name, f.Detail, seconds(f.Start), seconds(f.End))
}

func (c *chart) shadeFaults(h *history.History) {
	for _, f := range h.Faults {
		if f.End > c.from && f.Start < c.to {
			c.span(f.Start, f.End, plotTop, c.bottom-plotTop, "shade "+laneClass(f), describe(f), "")
		}
	}
	if h.Healed > c.from && h.Healed < c.to {
		c.Lines = append(c.Lines, line{c.x(h.Healed), plotTop, c.x(h.Healed), c.bottom, "healed"})
	}
}
