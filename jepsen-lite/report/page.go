package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/synodsync/synod/jepsen-lite/check"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

//go:embed page.html
var pageTemplate string

type page struct {
	*history.History
	Verdicts []*check.Verdict
	Passed   bool
	Replay   string

	Lanes, Throughput, Latency chart
	Findings                   []finding
	Tallies                    []tally
}

// finding is a violation, with its requests drawn.
type finding struct {
	Checker string
	check.Violation
	Chart chart
}

// tally counts the requests of one kind.
type tally struct {
	Kind                history.Kind
	OK, Failed, Unknown int
	Median, P99         string
}

// Write writes a run's page.
func Write(w io.Writer, h *history.History, verdicts []*check.Verdict, replay string) error {
	// A write that was sent again and again is shown by its last few attempts.
	const maxDrawn = 12
	p := page{History: h, Verdicts: verdicts, Passed: true, Replay: replay, Tallies: tallies(h)}
	var blamed []*history.Op
	for _, v := range verdicts {
		p.Passed = p.Passed && v.Passed()
		for _, violation := range v.Violations {
			violation.Ops = violation.Ops[max(0, len(violation.Ops)-maxDrawn):]
			p.Findings, blamed = append(p.Findings, finding{v.Checker, violation, drawOps(h, violation.Ops)}), append(blamed, violation.Ops...)
		}
	}
	p.Lanes, p.Throughput, p.Latency = drawLanes(h), drawThroughput(h), drawLatency(h, blamed)
	t, err := template.New("").Funcs(template.FuncMap{"seconds": seconds, "answer": answer}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f s", d.Seconds()) }

func tallies(h *history.History) (list []tally) {
	for _, kind := range history.Kinds() {
		t, took := tally{Kind: kind}, []time.Duration(nil)
		for _, op := range h.Ops {
			switch {
			case op.Kind != kind:
			case op.Outcome == history.Failed:
				t.Failed++
			case op.Outcome == history.Unknown:
				t.Unknown++
			default:
				if t.OK++; !op.Waits {
					took = append(took, op.End-op.Start)
				}
			}
		}
		if slices.Sort(took); len(took) > 0 {
			t.Median, t.P99 = fmt.Sprintf("%.1f ms", took[len(took)/2].Seconds()*1000), fmt.Sprintf("%.0f ms", took[len(took)*99/100].Seconds()*1000)
		}
		list = append(list, t)
	}
	return list
}

// answer sums up a request's reply.
func answer(op *history.Op) string {
	var parts []string
	for _, r := range op.Results {
		parts = append(parts, fmt.Sprintf("%s as commit %d, version %d%s", r.Status, r.Commit, r.Version, replayed(r.Replayed)))
	}
	switch {
	case op.Record != nil:
		return fmt.Sprintf("version %d, %s", op.Record.Version, op.Record.Fields[history.Field])
	case op.Page != nil:
		return fmt.Sprintf("%d records and %d commits, through %d", len(op.Page.Records), len(op.Page.Commits), op.Page.Through)
	case op.Envelope != nil:
		return revisions(op.Envelope.Projections) + replayed(op.Envelope.Replayed)
	case op.Error != "":
		return op.Error
	}
	return strings.Join(parts, "; ")
}

func revisions(projections []protocol.Projection) string {
	var parts []string
	for _, p := range projections {
		parts = append(parts, fmt.Sprintf("%s %d", p.Capability, p.StateRevision))
	}
	return "revisions: " + strings.Join(parts, ", ")
}

func replayed(is bool) string {
	if is {
		return " (replayed)"
	}
	return ""
}
