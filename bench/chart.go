package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth   = 820
	plotLeft     = 330
	plotTop      = 72
	doublingSize = 85
	barHeight    = 11
	rowGap       = 11
)

// The scale is logarithmic. A bar beyond its ends stops there, with its true label.
const (
	lowestRatio  = 0.25
	highestRatio = 8
)

// The chart has its own background, as a page's theme need not be the system's.
const chartStyle = `text{font:12px system-ui,sans-serif;fill:#1f2328}.ratio{font-size:10px}` +
	`.page{fill:#fff}line{stroke:#d1d9e0}.mark{stroke:#59636e}` +
	`.peer0{fill:#2f81f7}.peer1{fill:#8b949e}.peer2{fill:#d9822b}` +
	`@media(prefers-color-scheme:dark){text{fill:#e6edf3}.page{fill:#0d1117}line{stroke:#30363d}.mark{stroke:#9198a1}}`

func ratioX(ratio float64) float64 {
	return plotLeft + doublingSize*math.Log2(min(max(ratio, lowestRatio), highestRatio)/lowestRatio)
}

// chart draws Synod's ratio to each peer as SVG, for the workloads that have one.
func chart(peers []system, works []workload, rows []row) string {
	var bars strings.Builder
	bottom := plotTop
	for _, w := range works {
		values, top := headline(rows, w.name).Values, bottom
		for i, peer := range peers {
			if times, known := ratio(values[subject], values[peer.name], w.lowerIsBetter); known {
				bars.WriteString(bar(i, bottom, times))
				bottom += barHeight + 1
			}
		}
		if bottom > top {
			bars.WriteString(label("", "end", plotLeft-12, (top+bottom)/2+4, w.title))
			bottom += rowGap
		}
	}
	const title = "How many times better Synod is than each peer"
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%s</title>
<style>%s</style>
<rect class="page" width="%[1]d" height="%[2]d" rx="6"/>
%[5]s</svg>
`, chartWidth, bottom+6, title, chartStyle, label("", "start", 16, 26, title)+legend(peers)+grid(bottom-rowGap/2)+bars.String())
}

func legend(peers []system) (svg string) {
	const entryWidth = 140
	for i, peer := range peers {
		x := float64(plotLeft + i*entryWidth)
		svg += box(i, x, 16, barHeight) + label("", "start", x+barHeight+5, 26, peer.title)
	}
	return svg
}

func grid(bottom int) (svg string) {
	for times := lowestRatio; times <= highestRatio; times *= 2 {
		var style string
		switch times {
		case 1:
			style = ` class="mark"`
		case 2:
			style = ` class="mark" stroke-dasharray="4 3"`
		}
		svg += fmt.Sprintf(`<line%s x1="%.1[2]f" x2="%.1[2]f" y1="%d" y2="%d"/>`+"\n", style, ratioX(times), plotTop-8, bottom)
		svg += label("", "middle", ratioX(times), plotTop-14, fmt.Sprintf("%g×", times))
	}
	return svg
}

// bar grows from 1×: to the right where Synod is ahead, and to the left where it is behind.
func bar(peer, y int, times float64) string {
	left, right := ratioX(min(times, 1)), ratioX(max(times, 1))
	text := fmt.Sprintf("%.2f×", times)
	if times > highestRatio {
		text = fmt.Sprintf("%.0f× →", times)
	}
	return box(peer, left, y, max(right-left, 1)) + label("ratio", "start", right+4, y+barHeight-2, text)
}

func box(peer int, x float64, y int, width float64) string {
	return fmt.Sprintf(`<rect class="peer%d" x="%.1f" y="%d" width="%.1f" height="%d"/>`+"\n", peer, x, y, width, barHeight)
}

func label(class, anchor string, x float64, y int, text string) string {
	return fmt.Sprintf(`<text class="%s" text-anchor="%s" x="%.1f" y="%d">%s</text>`+"\n", class, anchor, x, y, html.EscapeString(text))
}
