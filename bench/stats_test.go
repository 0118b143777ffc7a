package main

import "testing"

func TestSummarize(t *testing.T) {
	for _, test := range []struct {
		figures []float64
		want    summary
	}{
		{[]float64{7}, summary{median: 7, low: 7, high: 7}},
		{[]float64{900, 1, 5}, summary{median: 5, low: 1, high: 900}},
		{[]float64{4, 1, 100, 2}, summary{median: 3, low: 1, high: 100}},
	} {
		if got := summarize(test.figures); got != test.want {
			t.Errorf("summarize(%v) = %+v, want %+v", test.figures, got, test.want)
		}
	}
}
