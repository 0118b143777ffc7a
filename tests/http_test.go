package tests

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/protocol"
)

func TestOddIDsInPaths(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	for _, id := range []string{
		"a/b", "/", "//", "a/../b", "...", ".hidden", "%", "%2F", "100%25", "a b", "a+b", "a?b=c#d", "a;b,c", `a\b`, "line\nbreak", "{x}",
		"naïve/日本語/🙂", strings.Repeat("é", 128),
	} {
		m := newNote(id, "odd")
		m.Collection = id
		apply(t, c.Client, 0, id, m)
		record := must.Retry(t, func() (protocol.Record, error) { return c.Record(t.Context(), 0, id, id, id) })
		receipt := must.Call[protocol.Receipt](t, c.Client, 0, testcluster.Request{Path: testcluster.SpacePath(id, "receipts", id)})
		replica := must.Call[protocol.Replica](t, c.Client, 0, testcluster.Request{Path: testcluster.SpacePath(id, "replicas", id)})
		expect.Equal(t, id, []any{record.Collection, record.Entity, receipt.Mutation.ID, replica.Acknowledged}, []any{id, id, id, int64(1)})
	}

	// curl sends UTF-8 unescaped, and Go's client cannot.
	const raw = "naïve%2F日本語%2F🙂"
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.Node(0).URL(), "http://"))
	expect.Must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET /v1/spaces/%[1]s/records/%[1]s/%[1]s?consistency=stale HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n", raw, c.AdminToken())
	reply, err := io.ReadAll(conn)
	expect.Must(t, err)
	expect.Contains(t, string(reply), " 200 OK", `"entity":"naïve/日本語/🙂"`)
}

func TestLargeRepliesAreCompressedOnRequest(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	apply(t, c.Client, 0, "s", newNote("small", "x"))
	apply(t, c.Client, 0, "s", newNote("large", strings.Repeat("x", 100_000)))
	get := func(entity, accepted string) testcluster.Reply {
		return must.Send(t, c.Client, 0, testcluster.Request{Path: "/v1/spaces/s/records/notes/" + entity, Header: http.Header{"Accept-Encoding": {accepted}}})
	}
	expect.Equal(t, "the encoding of a small reply", get("small", "gzip").Header.Get("Content-Encoding"), "")
	plain := get("large", "identity").Body
	for accepted, want := range map[string]string{"gzip": "gzip", "br, GZIP;q=0.5": "gzip", "gzip;q=0": "", "gzip; q=0.0": "", "br": ""} {
		reply := get("large", accepted)
		if expect.Equal(t, "the encoding for "+accepted, reply.Header.Get("Content-Encoding"), want); want != "" {
			unzipped, err := gzip.NewReader(bytes.NewReader(reply.Body))
			expect.Must(t, err)
			reply.Body, err = io.ReadAll(unzipped)
			expect.Must(t, err)
		}
		expect.Equal(t, "the body is the same", bytes.Equal(reply.Body, plain), true)
	}
}

func TestAnyOriginMayCall(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	apply(t, c.Client, 0, "s", newNote("n", "x"))
	request := testcluster.Request{Path: "/v1/spaces/s/records/notes/n", Header: http.Header{"Origin": {"https://app.example"}}}
	for token, want := range map[string]int{c.AdminToken(): http.StatusOK, "": http.StatusUnauthorized} {
		reply := must.Send(t, c.As(token), 0, request)
		expect.Equal(t, "the status", reply.Status, want)
		expect.Equal(t, "the origin allowed", reply.Header.Get("Access-Control-Allow-Origin"), "*")
		expect.Contains(t, reply.Header.Get("Access-Control-Expose-Headers"), "ETag", "Retry-After", protocol.HeaderEpoch)
	}

	request.Method = http.MethodOptions
	preflight := must.Send(t, c.As(""), 0, request)
	expect.Equal(t, "the preflight's status", preflight.Status, http.StatusNoContent)
	expect.Equal(t, "the origin allowed", preflight.Header.Get("Access-Control-Allow-Origin"), "*")
	expect.Equal(t, "credentials allowed", preflight.Header.Get("Access-Control-Allow-Credentials"), "")
	expect.Contains(t, preflight.Header.Get("Access-Control-Allow-Methods"), "PUT", "PATCH", "DELETE")
	expect.Contains(t, preflight.Header.Get("Access-Control-Allow-Headers"), "Authorization", "Content-Type", "If-Match", protocol.HeaderIdempotencyKey)
}

func TestHTTP2WithoutTLS(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(c.Node(0).URL() + "/readyz")
	expect.Must(t, err)
	defer response.Body.Close()
	expect.Equal(t, "the reply", response.Proto+" "+response.Status, "HTTP/2.0 200 OK")
}

func TestAStoppingNodeEndsItsStreams(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	apply(t, c.Client, 0, "s", newNote("first", "x"))
	response, err := c.Open(t.Context(), 0, testcluster.Request{Path: "/v1/spaces/s/pull?cursor=0&consistency=stale", Header: http.Header{"Accept": {"text/event-stream"}}})
	events, err := testcluster.ReadEvents(response, err)
	expect.Must(t, err)
	defer response.Body.Close()

	page, err := events.NextPage()
	expect.Must(t, err)
	expect.Equal(t, "the first page is through", page.Through, 1)
	apply(t, c.Client, 0, "s", newNote("second", "x"))
	page, err = events.NextPage()
	expect.Must(t, err, c.Node(0).Stop())
	expect.Equal(t, "the second page is through", page.Through, 2)
	_, err = events.NextPage()
	refused(t, "the last event", err, protocol.CodeUnavailable)
}
