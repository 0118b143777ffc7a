package openapi

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
)

func TestTheContractFindsAFaultyReply(t *testing.T) {
	t.Parallel()
	c := newContract(t)
	const (
		page = `{"records":[],"cursor":"c","through":1,"more":false,"commits":[{"commit":1,"time":"2027-01-02T10:43:28.842Z",` +
			`"provenance":{"mutation_id":"m","actor":"ana"},"changes":[{"kind":"left","collection":"c","entity":"e","version":2}]}]}`
		asJSON  = "200\nContent-Type: application/json\nSynod-Epoch: 7\n\n" + page
		stream  = "200\nContent-Type: text/event-stream\nSynod-Epoch: 7\n\n:\n\nevent: page\nid: c\ndata: " + page + "\n\n"
		problem = "400\nContent-Type: application/problem+json\n\n" + `{"status":400,"code":"invalid_cursor","detail":"Garbled."}`
	)
	for name, test := range map[string]struct{ sound, old, new, want string }{
		"a status":               {asJSON, "200", "201", "status 201"},
		"a header":               {asJSON, "Synod-Epoch", "Synod-Era", "Synod-Era"},
		"a header left out":      {asJSON, "Synod-Epoch: 7\n", "", "Synod-Epoch"},
		"a header's value":       {asJSON, "Epoch: 7", "Epoch: late", "Synod-Epoch"},
		"a content type":         {asJSON, "application/json", "text/html", "text/html"},
		"a member":               {asJSON, `"more"`, `"extra":1,"more"`, "extra"},
		"a member of a change":   {asJSON, `"version"`, `"extra":1,"version"`, "extra"},
		"a member left out":      {asJSON, `"through":1,`, "", "through"},
		"a member's type":        {asJSON, `"more":false`, `"more":0`, "boolean"},
		"a kind of change":       {asJSON, `"left"`, `"moved"`, "kind"},
		"an event":               {stream, "event: page", "event: leaf", "event leaf"},
		"a member of an event":   {stream, `"actor"`, `"extra":1,"actor"`, "extra"},
		"another status's code":  {problem, "invalid_cursor", "not_found", "code"},
		"a member of a problem":  {problem, `"detail"`, `"extra":1,"detail"`, "extra"},
		"the status in the body": {problem, `"status":400`, `"status":404`, "status"},
	} {
		t.Run(name, func(t *testing.T) {
			r := get("/v1/spaces/s/pull")
			expect.Must(t, c.checkReply(t.Context(), r, parseReply(t, test.sound)))
			err := c.checkReply(t.Context(), r, parseReply(t, strings.Replace(test.sound, test.old, test.new, 1)))
			expect.Contains(t, fmt.Sprint(err), test.want)
		})
	}
}

// parseReply reads a status, headers, an empty line and a body.
func parseReply(t *testing.T, text string) testcluster.Reply {
	t.Helper()
	head, body, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(head, "\n")
	reply := testcluster.Reply{Header: http.Header{}, Body: []byte(body)}
	_, err := fmt.Sscan(lines[0], &reply.Status)
	expect.Must(t, err)
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		reply.Header.Set(name, value)
	}
	return reply
}

func TestTheContractFindsAFaultyRequest(t *testing.T) {
	t.Parallel()
	c := newContract(t)
	for want, r := range map[string]request{
		"no matching operation": get("/v1/spaces/s/poll"),
		"parameter since":       get("/v1/spaces/s/pull?since=1"),
		"limit":                 get("/v1/spaces/s/pull?limit=all"),
		"header If-Match":       get("/v1/spaces/s/pull").with("If-Match", "*"),
		"body is not described": post("/v1/cluster/shards/0/verify", "{}"),
		"extra":                 post("/v1/spaces/s/push", `{"mutations": [], "extra": 1}`),
	} {
		expect.Contains(t, fmt.Sprint(c.checkRequest(t.Context(), r)), want)
	}
}
