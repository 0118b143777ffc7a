package main

import (
	"slices"
	"time"
)

type summary struct {
	median, low, high float64
}

// summarize needs at least one figure.
func summarize(figures []float64) summary {
	sorted := slices.Sorted(slices.Values(figures))
	n := len(sorted)
	return summary{median: (sorted[(n-1)/2] + sorted[n/2]) / 2, low: sorted[0], high: sorted[n-1]}
}

// advantage is how many times better ours is than theirs.
func advantage(ours, theirs float64, lowerIsBetter bool) float64 {
	if lowerIsBetter {
		return theirs / ours
	}
	return ours / theirs
}

func milliseconds(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}
