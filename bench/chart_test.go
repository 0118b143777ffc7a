package main

import (
	"encoding/xml"
	"reflect"
	"testing"
)

func TestBarsGrowFromOne(t *testing.T) {
	works := []workload{{name: "rate", title: "<Rate>"}, {name: "time", lowerIsBetter: true}, {name: "far"}, {name: "alone"}}
	rows := []row{
		{Workload: "rate", Values: map[string][]float64{subject: {4}, "a": {1}}},
		{Workload: "time", Values: map[string][]float64{subject: {2}, "a": {1}}},
		{Workload: "far", Values: map[string][]float64{subject: {100}, "a": {1}}},
		{Workload: "alone", Values: map[string][]float64{subject: {1}}},
	}
	type rect struct {
		X     float64 `xml:"x,attr"`
		Width float64 `xml:"width,attr"`
	}
	var svg struct {
		Rects []rect `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(chart([]system{{name: "a"}}, works, rows)), &svg); err != nil {
		t.Fatal(err)
	}
	const one = plotLeft + 2*doublingSize
	want := []rect{{0, chartWidth}, {plotLeft, barHeight}, {one, 2 * doublingSize}, {one - doublingSize, doublingSize}, {one, 3 * doublingSize}}
	if !reflect.DeepEqual(svg.Rects, want) {
		t.Errorf("got %v, want %v", svg.Rects, want)
	}
}
