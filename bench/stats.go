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

// percentile needs at least one figure.
func percentile(figures []float64, percent int) float64 {
	return slices.Sorted(slices.Values(figures))[(len(figures)*percent+99)/100-1]
}

// ratio is how many times better the median of ours is than that of theirs.
func ratio(ours, theirs []float64, lowerIsBetter bool) (times float64, known bool) {
	if len(ours) == 0 || len(theirs) == 0 {
		return 0, false
	}
	if lowerIsBetter {
		ours, theirs = theirs, ours
	}
	return summarize(ours).median / summarize(theirs).median, true
}

func milliseconds(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
