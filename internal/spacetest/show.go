package spacetest

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// A push with more results than this is summed up.
const maxResultsShown = 20

func (c *Client) showWrite(request *engine.Request, answer render.Answer) []string {
	switch {
	case answer.Failed():
		return c.showProblem(answer)
	case request.Push != nil:
		return c.showPush(request.Push, answer.Body)
	case request.Write != nil:
		result := Decode[protocol.Result](c.Shard, answer.Body)
		c.alias("w", result.ID)
		c.expect("ETag", answer.Version, result.Version)
		return []string{c.result(answer.Body)}
	case request.Call != nil, request.Sync != nil:
		return c.showEnvelope(Decode[protocol.Envelope](c.Shard, answer.Body))
	case request.Claim != nil && len(Decode[[]string](c.Shard, answer.Body)) > 0:
		return []string{"foreign"}
	case request.Claim != nil:
		return []string{"claimed"}
	}
	history := Decode[protocol.History](c.Shard, answer.Body)
	c.expect("Synod-Epoch", answer.Epoch, history.Epoch)
	return []string{fmt.Sprintf("epoch:%d commit:%d pruned:%d", history.Epoch-Epoch, history.Commit, history.Pruned)}
}

// expect checks what must hold of every reply, so that scripts need not show it.
func (c *Client) expect(what string, got, want any) {
	if got != want {
		c.tb.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (c *Client) showPush(push *engine.Push, body []byte) (lines []string) {
	for i, result := range Decode[protocol.PushReply](c.Shard, body).Results {
		c.expect("the result's id", result.ID, push.Items[i].Mutation.ID)
	}
	for _, raw := range Decode[map[string][]jsontext.Value](c.Shard, body)["results"] {
		lines = append(lines, c.result(raw))
	}
	if len(lines) > maxResultsShown {
		return tally(lines)
	}
	return lines
}

func (c *Client) showEnvelope(envelope protocol.Envelope) (lines []string) {
	c.expect("the envelope's schema", envelope.Schema, protocol.Schema)
	if envelope.MutationID != "" {
		lines = append(lines, join("ok", c.alias("t", envelope.MutationID), when(envelope.Replayed, "replayed"), brief(envelope.Result)))
	}
	for _, projection := range envelope.Projections {
		lines = append(lines, c.projection(projection))
	}
	return lines
}

func (c *Client) showProblem(answer render.Answer) []string {
	p := Decode[protocol.Problem](c.Shard, answer.Body)
	c.expect("the problem's status", p.Status, answer.Status)
	c.expect("having a detail", p.Detail != "", true)
	line := join(fmt.Sprint(p.Status), string(p.Code), string(p.Reason), when(p.Replayed, "replayed"), explanation(p.Precondition, p.Violations))
	if p.Succeeded != nil {
		line += fmt.Sprint(" succeeded:", *p.Succeeded)
	}
	return []string{line}
}

func (c *Client) showRead(q *query.Query, answer render.Answer) []string {
	switch {
	case answer.Status == 0:
		return []string{"too stale"}
	case answer.Failed():
		return c.showProblem(answer)
	}
	switch body := answer.Body; q.Kind {
	case query.KindRecord:
		record := Decode[protocol.Record](c.Shard, body)
		c.expect("ETag", answer.Version, record.Version)
		return []string{c.record(record)}
	case query.KindRecords:
		page := Decode[protocol.Records](c.Shard, body)
		return c.showListing(each(page.Records, c.record), page.Next)
	case query.KindConflicts:
		page := Decode[protocol.Groups](c.Shard, body)
		return c.showListing(each(page.Groups, c.group), page.Next)
	case query.KindSpaces:
		return c.showListing(each(Decode[protocol.Spaces](c.Shard, body).Spaces, func(s protocol.Space) string { return fmt.Sprint(s.Name, " c", s.Commit) }), "")
	case query.KindReceipt:
		receipt := Decode[protocol.Receipt](c.Shard, body)
		return []string{c.provenance(receipt.Provenance) + ": " + c.submitted(receipt.Mutation), c.result(Decode[map[string]jsontext.Value](c.Shard, body)["result"])}
	case query.KindReplica:
		return []string{fmt.Sprint("ack", Decode[protocol.Replica](c.Shard, body).Acknowledged)}
	case query.KindProjection:
		return []string{c.projection(Decode[protocol.Projection](c.Shard, body))}
	case query.KindHints:
		c.cursor = answer.Cursor
		if answer.Empty {
			return []string{"none"}
		}
		return []string{fmt.Sprint("changed c", Decode[map[string]int64](c.Shard, body)["commit"])}
	default:
		return c.showPage(answer)
	}
}

func (c *Client) showListing(lines []string, next string) []string {
	if c.next = next; next != "" {
		return append(lines, "more")
	}
	if len(lines) == 0 {
		return []string{"none"}
	}
	return lines
}

func (c *Client) showPage(answer render.Answer) []string {
	page := Decode[protocol.Page](c.Shard, answer.Body)
	c.expect("the answer's summary", [...]any{answer.Cursor, answer.More, answer.Empty}, [...]any{page.Cursor, page.More, len(page.Records)+len(page.Commits) == 0})
	c.cursor = page.Cursor
	lines := each(page.Records, c.record)
	for _, commit := range page.Commits {
		lines = append(lines, fmt.Sprintf("c%d %s: %s", commit.Commit, c.provenance(commit.Provenance), strings.Join(each(commit.Changes, c.change), "; ")))
	}
	return append(lines, join(fmt.Sprint("through ", page.Through), when(page.More, "more")))
}
