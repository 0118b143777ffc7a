package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
)

const plotHeight = 190.0

func length(h *history.History) time.Duration {
	end := h.Healed
	for _, op := range h.Ops {
		end = max(end, op.End)
	}
	return end
}

func drawLanes(h *history.History) chart {
	lanes := nemesis.Lanes()
	c := newChart(0, length(h), rowHeight*float64(len(lanes)))
	for i, lane := range lanes {
		c.name(plotTop+rowHeight*(float64(i)+0.5), lane)
	}
	for _, f := range h.Faults {
		y := plotTop + rowHeight*float64(slices.Index(lanes, f.Lane))
		c.span(f.Start, f.End, y+3, rowHeight-6, "bar "+laneClass(f), describe(f), f.Name)
	}
	return c
}

func drawThroughput(h *history.History) chart {
	const maxBars = 200
	c := newChart(0, length(h), plotHeight)
	c.shadeFaults(h)
	width := time.Duration(roundStep(float64(max(c.to/maxBars, 100*time.Millisecond))))
	outcomes := []history.Outcome{history.OK, history.Failed, history.Unknown}
	rates, highest := make([][3]float64, c.to/width+1), 1.0
	for _, op := range h.Ops {
		rate := &rates[op.End/width]
		rate[slices.Index(outcomes, op.Outcome)] += 1 / width.Seconds()
		highest = max(highest, rate[0]+rate[1]+rate[2])
	}
	for step, rate := roundStep(highest/5), 0.0; rate <= highest; rate += step {
		c.level(c.bottom-plotHeight*rate/highest, fmt.Sprintf("%.4g/s", rate))
	}
	for i, rate := range rates {
		y, start := c.bottom, time.Duration(i)*width
		for j, outcome := range outcomes {
			if height := plotHeight * rate[j] / highest; height > 0 {
				y -= height
				c.span(start, start+width*9/10, y, height, string(outcome), fmt.Sprintf("%.0f %s a second at %s", rate[j], outcome, seconds(start)), "")
			}
		}
	}
	return c
}

func drawLatency(h *history.History, blamed []*history.Op) chart {
	// The scale is in powers of ten of a second.
	const lowest, highest = -4.0, 1.2
	c := newChart(0, length(h), plotHeight)
	c.shadeFaults(h)
	y := func(took time.Duration) float64 {
		return tenths(c.bottom - plotHeight*(min(max(math.Log10(took.Seconds()), lowest), highest)-lowest)/(highest-lowest))
	}
	for took := 100 * time.Microsecond; took <= 10*time.Second; took *= 10 {
		c.level(y(took), took.String())
	}
	// A dot that would only cover another of its colour is left out.
	drawn := map[dot]bool{}
	for _, op := range h.Ops {
		d := dot{X: 2 * math.Round(c.x(op.Start)/2), Y: 2 * math.Round(y(op.End-op.Start)/2), Radius: 1.5, Class: string(op.Outcome)}
		if !op.Waits && !drawn[d] {
			drawn[d], c.Dots = true, append(c.Dots, d)
		}
	}
	for _, op := range blamed {
		c.Dots = append(c.Dots, dot{c.x(op.Start), y(op.End - op.Start), 5, "blamed", fmt.Sprintf("request %d", op.Index)})
	}
	return c
}

// drawOps gives each request a row, with a bar from its start to its end.
func drawOps(h *history.History, ops []*history.Op) chart {
	if len(ops) == 0 {
		return chart{}
	}
	from, to := ops[0].Start, ops[0].End
	for _, op := range ops {
		from, to = min(from, op.Start), max(to, op.End)
	}
	margin := (to - from) / 20
	c := newChart(max(0, from-margin), to+margin, rowHeight*float64(len(ops)))
	c.shadeFaults(h)
	for i, op := range ops {
		y, text := plotTop+rowHeight*float64(i), fmt.Sprintf("#%d %s: %s", op.Index, op.Kind, answer(op))
		c.name(y+rowHeight/2, fmt.Sprintf("%s on %s", op.Client, op.Node))
		c.span(op.Start, op.End, y+6, rowHeight-12, string(op.Outcome), op.Request, "")
		// The text goes on the side that has more room.
		beside, room := label{X: c.x(op.End) + 6, Y: y + rowHeight/2 + 4, Class: "beside"}, plotRight-c.x(op.End)
		if before := c.x(op.Start) - plotLeft; before > room {
			beside.X, beside.Class, room = c.x(op.Start)-6, "beside end", before
		}
		if letters := int(room / letterWidth); len(text) > letters {
			text = fmt.Sprintf("%.*s…", max(0, letters-2), text)
		}
		// Checkers name the request that broke the promise last.
		if beside.Text = text; i == len(ops)-1 {
			beside.Class += " culprit"
		}
		c.Labels = append(c.Labels, beside)
	}
	return c
}
