package operating

import (
	"net/http"
	"testing"

	"github.com/synodsync/synod/internal/console"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

// What the page does is tested in a browser, by `make test-browser`.
func TestConsoleFilesNeedNoTokenAndRevalidate(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1}).As("")
	send := func(path string, header http.Header) testcluster.Reply {
		reply, err := c.Send(t.Context(), 0, testcluster.Request{Path: path, Header: header})
		expect.Must(t, err)
		return reply
	}
	for name, file := range console.Files() {
		reply := send("/console/"+name, http.Header{"If-None-Match": {`W/"older"`}})
		same(t, "the body of "+name, file.Body, reply.Body)
		for header, want := range map[string]string{
			"Content-Type": file.Type, "Content-Security-Policy": console.Policy, "Cache-Control": "no-cache",
			"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY",
		} {
			same(t, header+" of "+name, want, reply.Header.Get(header))
		}
		again := send("/console/"+name, http.Header{"If-None-Match": {reply.Header.Get("ETag")}})
		same(t, "the status of an unchanged "+name, http.StatusNotModified, again.Status)
	}
	refused(t, c, 0, testcluster.Request{Path: "/console/..%2Fconsole.go"}, protocol.CodeNotFound)
}

func TestSummaryPagesASpacesCollections(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1})
	summary := func(query string) protocol.Summary {
		return must.Call[protocol.Summary](t, c.Client, 0, testcluster.Request{Path: "/v1/spaces/s" + query})
	}
	empty := summary("")
	same(t, "a space with no write", protocol.Summary{History: protocol.History{Epoch: empty.Epoch}, Collections: []string{}}, empty)

	for _, collection := range []string{"b", "ab", "a", "a/b"} {
		must.Call[protocol.Result](t, c.Client, 0, testcluster.Request{Method: http.MethodPut, Path: testcluster.SpacePath("s", "records", collection, "e"), Body: "{}"})
	}
	history := must.Call[protocol.History](t, c.Client, 0, testcluster.Request{Method: http.MethodPost, Path: "/v1/spaces/s/prune", Body: `{"through": 1}`})
	same(t, "the first page", protocol.Summary{History: history, Collections: []string{"a"}, Next: "a"}, summary("?limit=1"))
	same(t, "the rest", protocol.Summary{History: history, Collections: []string{"a/b", "ab", "b"}}, summary("?limit=3&after=a"))
	refused(t, c.As(c.UserToken("ana", "s")), 0, testcluster.Request{Path: "/v1/spaces/s"}, protocol.CodeForbidden)
}
