package report

import (
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/jepsen-lite/check"
	"github.com/synodsync/synod/jepsen-lite/history"
)

func TestWhatNodesAndClientsSaidStaysText(t *testing.T) {
	const said = `"></title></text></svg><script>alert(1)</script>`
	op := &history.Op{Client: said, Node: said, Kind: history.Put, Request: said, Error: said, Outcome: history.Unknown, End: time.Second}
	h := &history.History{
		Mode: said, Ops: []*history.Op{op}, Exits: []history.Exit{{Node: said, Cause: said}},
		Faults: []history.Fault{{Name: said, Lane: "nodes", Detail: said, End: time.Second}},
	}
	verdict := &check.Verdict{Checker: check.Conduct, Count: 1, Violations: []check.Violation{{Message: said, Ops: h.Ops}}}
	var page strings.Builder
	if err := Write(&page, h, []*check.Verdict{verdict}, said); err != nil {
		t.Fatal(err)
	}
	if text := page.String(); strings.Contains(text, "<script") || !strings.Contains(text, "&lt;script&gt;") {
		t.Errorf("the page is:\n%s", text)
	}
}

func TestAnEmptyRunHasAPage(t *testing.T) {
	var page strings.Builder
	if err := Write(&page, new(history.History), nil, ""); err != nil || strings.Contains(page.String(), "NaN") {
		t.Errorf("got %v and the page:\n%s", err, &page)
	}
}
