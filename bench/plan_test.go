package main

import (
	"io"
	"strings"
	"testing"
)

func TestChoosingRows(t *testing.T) {
	for args, want := range map[string]string{
		"-group roles":                "roles-3 roles-5 roles-7",
		"-group long":                 "random-ids ten-million soak overload",
		"-group cliffs -systems etcd": "random-ids updates reads large",
		"-only ^wide":                 "wide wide-updates",
		"-group none":                 "",
		"-group nothing":              `-group: there is no "nothing"; -h lists the groups`,
		"-only soak -systems nats":    "these systems run none of the chosen rows; -h lists the rows",
	} {
		p, err := parsePlan(strings.Fields(args), io.Discard)
		var got []string
		for _, w := range p.workloads {
			got = append(got, w.name)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}
