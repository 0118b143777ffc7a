package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/protocol"
)

const (
	// A page ends with the commit or the conflict group that takes it past its size.
	maxReplyBytes = 256 << 20
	firstBackoff  = 100 * time.Millisecond
	maxBackoff    = 10 * time.Second
	maxRetryAfter = 10 * time.Minute
)

type request struct {
	method, path string
	header       http.Header
	body         []byte
	// once forbids a resend after an attempt that may have arrived.
	once bool
	// held says that the server may keep quiet for as long as a heartbeat or a poll.
	held bool
	// admit, if set, may refuse a token.
	admit func(token string) error
}

type reply struct {
	body  []byte
	epoch int64
	// arrived says of a failed request that some attempt may have been applied.
	arrived bool
}

func spacePath(space string, segments ...string) string {
	path := "/v1/spaces/" + url.PathEscape(space)
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// send tries the nodes in turn, and pauses each time that all have failed.
func (c *Client) send(ctx context.Context, r request, attempts int) (reply, error) {
	arrived := false
	for attempt := 1; ; attempt++ {
		answer, err := c.attempt(ctx, r)
		failure, passing := errors.AsType[*setback](err)
		arrived = arrived || passing && failure.arrived
		if answer.arrived = arrived; !passing || attempt >= attempts || arrived && r.once || ctx.Err() != nil {
			return answer, err
		}
		// An overloaded shard is as busy behind any other node.
		if nodes := len(c.config.Nodes); attempt%nodes == 0 || Code(err) == protocol.CodeOverloaded {
			if !sleep(ctx, backoff((attempt-1)/nodes, err)) {
				return answer, errors.Join(ctx.Err(), err)
			}
		}
	}
}

// fetch is send for a reply that is decoded into result.
func (c *Client) fetch(ctx context.Context, r request, attempts int, result any) (reply, error) {
	answer, err := c.send(ctx, r, attempts)
	if err == nil {
		if err = json.Unmarshal(answer.body, result); err != nil {
			err = fmt.Errorf("read the reply: %w", err)
		}
	}
	return answer, err
}

func (c *Client) attempt(ctx context.Context, r request) (reply, error) {
	x, err := c.open(ctx, r)
	if err != nil {
		return reply{}, err
	}
	defer x.close()
	body, err := x.readAll()
	if err == nil && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		// A captive portal answers 200 too.
		err = x.foreign()
	}
	return reply{body: body, epoch: x.epoch()}, err
}

// open returns a successful reply of the current node, to be closed by the caller.
func (c *Client) open(ctx context.Context, r request) (*exchange, error) {
	for refreshed := false; ; refreshed = true {
		token, err := c.currentToken(ctx)
		if err != nil {
			return nil, err
		}
		if r.admit != nil {
			if err := r.admit(token); err != nil {
				c.dropToken(token)
				return nil, err
			}
		}
		x, err := c.start(ctx, r, token)
		status := problemIn(err).Status
		// After a 403 too, since access may come back as a claim of a newer token.
		if status == http.StatusUnauthorized || status == http.StatusForbidden {
			c.dropToken(token)
		}
		if status != http.StatusUnauthorized || refreshed {
			return x, err
		}
	}
}

var errSilent = errors.New("the connection fell silent")

// exchange is one request to one node. It is cancelled when no bytes move.
type exchange struct {
	client   *Client
	node     uint64
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	patience time.Duration
	response *http.Response
}

func (c *Client) start(ctx context.Context, r request, token string) (*exchange, error) {
	x := &exchange{client: c, node: c.node.Load(), patience: c.config.Silence}
	if r.held {
		x.patience *= 2
	}
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.watchdog = time.AfterFunc(x.patience, func() { x.cancel(errSilent) })
	out, err := http.NewRequestWithContext(x.ctx, r.method, x.address()+r.path, nil)
	if err != nil {
		x.close()
		return nil, err
	}
	if r.header != nil {
		out.Header = r.header.Clone()
	}
	out.Header.Set("Authorization", "Bearer "+token)
	out.Header.Set("Synod-Client", Version)
	if r.body != nil {
		// With no GetBody, net/http never resends it unseen.
		out.Body, out.ContentLength = io.NopCloser(x.watched(bytes.NewReader(r.body))), int64(len(r.body))
		out.Header.Set("Content-Type", "application/json")
	}
	if x.response, err = c.config.HTTP.Do(out); err != nil { //nolint:bodyclose // exchange.close does
		err = x.broken(err)
	} else if x.response.StatusCode != http.StatusOK {
		err = x.refusal()
	}
	if err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

func (x *exchange) address() string {
	nodes := x.client.config.Nodes
	return nodes[x.node%uint64(len(nodes))]
}

func (x *exchange) close() {
	x.watchdog.Stop()
	if x.response != nil {
		x.response.Body.Close()
	}
	x.cancel(nil)
}

func (x *exchange) epoch() int64 {
	epoch, _ := strconv.ParseInt(x.response.Header.Get(protocol.HeaderEpoch), 10, 64)
	return epoch
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

func (x *exchange) watched(from io.Reader) io.Reader {
	return readFunc(func(p []byte) (int, error) {
		x.watchdog.Reset(x.patience)
		return from.Read(p)
	})
}

func (x *exchange) readAll() ([]byte, error) {
	var body bytes.Buffer
	if _, err := body.ReadFrom(io.LimitReader(x.watched(x.response.Body), maxReplyBytes)); err != nil {
		return nil, x.broken(err)
	}
	return body.Bytes(), nil
}

// failOver moves on from this node, unless another request has done so.
func (x *exchange) failOver(failure *setback) error {
	if cause := context.Cause(x.ctx); cause == nil || errors.Is(cause, errSilent) {
		x.client.node.CompareAndSwap(x.node, x.node+1)
	}
	return failure
}

func (x *exchange) broken(err error) error {
	if errors.Is(context.Cause(x.ctx), errSilent) {
		err = errSilent
	}
	op, failed := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	unsent := failed && op.Op == "dial" || untrusted || errors.Is(err, http.ErrSchemeMismatch)
	return x.failOver(&setback{error: err, arrived: !unsent})
}

func (x *exchange) foreign() error {
	err := fmt.Errorf("%s answered with status %d, but not as a Synod node does", x.response.Request.URL.Host, x.response.StatusCode)
	return x.failOver(&setback{error: err, arrived: true, retryAfter: x.retryAfter()})
}

func (x *exchange) refusal() error {
	body, err := x.readAll()
	if err != nil {
		return err
	}
	problem, status := new(protocol.Problem), x.response.StatusCode
	if json.Unmarshal(body, problem) != nil || problem.Code == "" {
		// Nothing else that a proxy says is a verdict on the request.
		switch status {
		case http.StatusRequestEntityTooLarge:
			return protocol.Errorf(protocol.CodeTooLarge, "a proxy refused the request as too large")
		case http.StatusUnauthorized:
			return protocol.Errorf(protocol.CodeUnauthenticated, "a proxy refused the token")
		}
		return x.foreign()
	}
	if problem.Status = status; isBusy(status) || status == http.StatusGatewayTimeout {
		return x.failOver(&setback{error: problem, arrived: status == http.StatusGatewayTimeout, retryAfter: x.retryAfter()})
	}
	return problem
}

func (x *exchange) retryAfter() time.Duration {
	text := strings.TrimSpace(x.response.Header.Get("Retry-After"))
	if at, err := http.ParseTime(text); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(text, 10, 16)
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}

// backoff is the pause after this many earlier failures, the last with err.
func backoff(failures int, err error) time.Duration {
	ceiling := min(firstBackoff<<min(failures, 10), maxBackoff)
	pause := ceiling/2 + rand.N(ceiling/2)
	if failure, ok := errors.AsType[*setback](err); ok && failure.retryAfter > pause {
		return failure.retryAfter + rand.N(failure.retryAfter/4)
	}
	return pause
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
