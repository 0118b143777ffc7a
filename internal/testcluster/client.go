package testcluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/protocol"
)

const (
	tokenLife = 24 * time.Hour
	// requestTimeout is far above the ten seconds within which a node answers.
	requestTimeout = 45 * time.Second
)

// Name is the name of the node with this number.
func Name(node int) string { return "n" + strconv.Itoa(node+1) }

// Number reverses Name. It returns -1 for any other text.
func Number(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(name, "n"))
	return n - 1
}

// Client sends requests with one token, each to the node that the caller picks.
// A request is sent once; [Retry] repeats it.
type Client struct {
	// Secrets is the cluster secret.
	Secrets *secret.Ring

	urls  func() []string
	http  *http.Client
	token string
}

// NewClient returns an admin's client of the nodes that urls lists. trust may be nil.
func NewClient(secrets *secret.Ring, urls func() []string, trust *tls.Config) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 256, TLSClientConfig: trust, ForceAttemptHTTP2: true, DisableCompression: true}
	c := &Client{Secrets: secrets, urls: urls, http: &http.Client{Transport: transport, Timeout: requestTimeout}}
	c.token = c.AdminToken()
	return c
}

// URLs lists where each node's API is.
func (c *Client) URLs() []string { return c.urls() }

// CloseIdleConnections closes the connections that the client keeps for reuse.
func (c *Client) CloseIdleConnections() { c.http.CloseIdleConnections() }

// Token signs a token from the cluster secret, for a day unless id says
// otherwise. It panics if no token can speak for id.
func (c *Client) Token(id auth.Identity) string {
	if id.Expires.IsZero() {
		id.Expires = time.Now().Add(tokenLife)
	}
	token, err := auth.Sign(c.Secrets, id)
	if err != nil {
		panic(err)
	}
	return token
}

// AdminToken returns a token of the actor "admin", who may do anything.
func (c *Client) AdminToken() string { return c.Token(auth.Identity{Actor: "admin", Admin: true}) }

// UserToken returns a token of an ordinary actor.
func (c *Client) UserToken(actor string, spaces ...string) string {
	return c.Token(auth.Identity{Actor: actor, Spaces: spaces})
}

// As returns a client that sends another token, or none if it is empty.
func (c *Client) As(token string) *Client {
	other := *c
	other.token = token
	return &other
}

// Request is a request for any node.
type Request struct {
	// Method is GET if it is empty.
	Method string
	// Path is escaped already, and may have a query. See [SpacePath].
	Path   string
	Header http.Header
	// Body is sent as it is if it is a string or a reader, and otherwise as JSON.
	Body any
}

// SpacePath escapes the segments of a path within a space.
func SpacePath(space string, segments ...string) string {
	path := "/v1/spaces/" + url.PathEscape(space)
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

func (r Request) body() (io.Reader, error) {
	switch body := r.Body.(type) {
	case nil:
		return http.NoBody, nil
	case string:
		return strings.NewReader(body), nil
	case io.Reader:
		return body, nil
	default:
		data, err := json.Marshal(body)
		return bytes.NewReader(data), err
	}
}

// Open sends a request, and leaves reading and closing the body to the caller.
func (c *Client) Open(ctx context.Context, node int, r Request) (*http.Response, error) {
	body, err := r.body()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, c.urls()[node]+r.Path, body)
	if err != nil {
		return nil, err
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	maps.Copy(request.Header, r.Header)
	// Without it, net/http would silently send a write with a key a second time.
	request.GetBody = nil
	return c.http.Do(request)
}

// Reply is a whole reply, of any status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send sends a request. An error means that no whole reply came.
func (c *Client) Send(ctx context.Context, node int, r Request) (Reply, error) {
	return readReply(c.Open(ctx, node, r))
}

func readReply(response *http.Response, err error) (Reply, error) {
	if err != nil {
		return Reply{}, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{}, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

// Decode reads a successful reply into a value, and refuses unknown members. It
// returns any other reply as its [*protocol.Problem].
func (r Reply) Decode(into any) error {
	var problem protocol.Problem
	kind, failed := "application/json", r.Status >= http.StatusBadRequest
	if failed {
		kind, into = "application/problem+json", &problem
	}
	switch err := json.Unmarshal(r.Body, into, json.RejectUnknownMembers(true)); {
	case err != nil:
		return fmt.Errorf("a reply with status %d is malformed: %w: %.300s", r.Status, err, r.Body)
	case r.Header.Get("Content-Type") != kind:
		return fmt.Errorf("a reply with status %d has the type %q", r.Status, r.Header.Get("Content-Type"))
	case !failed:
		return nil
	case problem.Status != r.Status || problem.Code == "" || problem.Detail == "":
		return fmt.Errorf("a reply with status %d has an unsound problem: %.300s", r.Status, r.Body)
	}
	return &problem
}

// Problem returns the reply's [*protocol.Problem], nil for a success, or what is
// wrong with its form.
func (r Reply) Problem() error { return r.Decode(new(any)) }

// Call sends a request, and decodes its reply.
func Call[T any](ctx context.Context, c *Client, node int, r Request) (decoded T, err error) {
	reply, err := c.Send(ctx, node, r)
	if err == nil {
		err = reply.Decode(&decoded)
	}
	return decoded, err
}

// Try is Call within [Retry].
func Try[T any](ctx context.Context, c *Client, node int, r Request) (T, error) {
	return Retry(ctx, func() (T, error) { return Call[T](ctx, c, node, r) })
}
