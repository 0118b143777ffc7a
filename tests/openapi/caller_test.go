package openapi

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
)

type request struct {
	method, path, body string
	headers            map[string]string
	// malformed says that the document must refuse it, as the server does.
	malformed bool
	// last is the event at which to stop reading a stream, and then is called once it is open.
	last string
	then func()
}

func get(path string) request        { return request{method: http.MethodGet, path: path} }
func head(path string) request       { return request{method: http.MethodHead, path: path} }
func remove(path string) request     { return request{method: http.MethodDelete, path: path} }
func post(path, body string) request { return request{method: http.MethodPost, path: path, body: body} }
func put(path, body string) request  { return request{method: http.MethodPut, path: path, body: body} }
func patch(path, body string) request {
	return request{method: http.MethodPatch, path: path, body: body}
}

func malformed(r request) request {
	r.malformed = true
	return r
}

func (r request) with(name, value string) request {
	headers := map[string]string{name: value}
	maps.Copy(headers, r.headers)
	r.headers = headers
	return r
}

func (r request) key(key string) request { return r.with("Idempotency-Key", key) }

func (r request) header() http.Header {
	header := http.Header{}
	if r.body != "" {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range r.headers {
		header.Set(name, value)
	}
	return header
}

// caller sends requests to a cluster's first node, and holds each exchange to the contract.
type caller struct {
	t        *testing.T
	contract *contract
	client   *testcluster.Client
	// succeeded has a request that did, by operationId.
	succeeded map[string]request
}

func (c caller) as(token string) caller {
	c.client = c.client.As(token)
	return c
}

// want checks the reply's status, and that its body has these parts.
func (c caller) want(status int, r request, parts ...string) testcluster.Reply {
	c.t.Helper()
	what := fmt.Sprintf("%s %.200s", r.method, r.path)
	if err := c.contract.checkRequest(c.t.Context(), r); (err != nil) != r.malformed {
		c.t.Fatalf("%s: malformed is %t, but the document says: %.2000v", what, r.malformed, err)
	}
	var reply testcluster.Reply
	expect.Must(c.t, testcluster.Until(c.t.Context(), func() (err error) {
		if reply, err = c.send(r); err != nil {
			return err
		}
		if err := c.contract.checkReply(c.t.Context(), r, reply); err != nil {
			c.t.Fatalf("%s: %.2000v\n%.2000s", what, err, reply.Body)
		}
		// A busy machine can cause an election.
		if reply.Status != status && (reply.Status == http.StatusServiceUnavailable || reply.Status == http.StatusGatewayTimeout) {
			return fmt.Errorf("%s: %s", what, reply.Body)
		}
		return nil
	}))
	if reply.Status != status {
		c.t.Fatalf("%s: got %d, want %d: %.2000s", what, reply.Status, status, reply.Body)
	}
	expect.Contains(c.t, string(reply.Body), parts...)
	if status == http.StatusOK {
		input, err := c.contract.find(c.t.Context(), r)
		expect.Must(c.t, err)
		r.then = nil
		c.succeeded[input.Route.Operation.OperationID] = r
	}
	return reply
}

func (c caller) ok(r request, parts ...string) testcluster.Reply {
	c.t.Helper()
	return c.want(http.StatusOK, r, parts...)
}

func (c caller) send(r request) (testcluster.Reply, error) {
	response, err := c.client.Open(c.t.Context(), 0, testcluster.Request{Method: r.method, Path: r.path, Header: r.header(), Body: r.body})
	if err != nil {
		return testcluster.Reply{}, err
	}
	defer response.Body.Close()
	reply := testcluster.Reply{Status: response.StatusCode, Header: response.Header}
	if response.Header.Get("Content-Type") == eventStream {
		reply.Body, err = readEvents(bufio.NewReader(response.Body), r)
	} else {
		reply.Body, err = io.ReadAll(response.Body)
	}
	return reply, err
}

func readEvents(from *bufio.Reader, r request) (stream []byte, err error) {
	for !strings.Contains(string(stream), "event: "+r.last+"\n") || !strings.HasSuffix(string(stream), "\n\n") {
		line, err := from.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		if stream = append(stream, line...); r.then != nil {
			r.then()
			r.then = nil
		}
	}
	return stream, nil
}

func decode[T any](t *testing.T, reply testcluster.Reply) (decoded T) {
	t.Helper()
	expect.Must(t, json.Unmarshal(reply.Body, &decoded))
	return decoded
}
