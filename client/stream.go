package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/protocol"
)

const (
	eventStream = "text/event-stream"
	pollSeconds = "25"
	// pollingSpell is how long polling lasts before a stream is tried again.
	pollingSpell = 10 * time.Minute
)

var errNoStream = errors.New("the reply is not an event stream")

// View names a view of the app. The zero value is the whole space.
type View struct {
	Name   string
	Params map[string]string
}

// query also identifies the view in a store.
func (v View) query() string {
	query := url.Values{}
	if v.Name != "" {
		query.Set("view", v.Name)
	}
	for name, value := range v.Params {
		query.Set("param."+name, value)
	}
	return query.Encode()
}

func pullPath(space, view, cursor string) string {
	path := spacePath(space, "pull") + "?" + view
	if cursor != "" {
		path += "&cursor=" + url.QueryEscape(cursor)
	}
	return strings.Replace(path, "?&", "?", 1)
}

// follower reads a feed live, from a stream or else by long polling.
type follower struct {
	client      *Client
	space, view string
	admit       func(token string) error
	// take is given each page, and returns its cursor.
	take func(page []byte) (cursor string, err error)

	cursor    string
	pollUntil time.Time
}

// run returns at the first failure, and may then be called again.
func (f *follower) run(ctx context.Context) error {
	for {
		if time.Now().Before(f.pollUntil) {
			if err := f.poll(ctx); err != nil {
				return err
			}
			continue
		}
		err := f.stream(ctx)
		if errors.Is(err, errSilent) || errors.Is(err, errNoStream) {
			f.pollUntil = time.Now().Add(pollingSpell)
			continue
		}
		return err
	}
}

func (f *follower) request() request {
	return request{method: http.MethodGet, path: pullPath(f.space, f.view, f.cursor), held: true, admit: f.admit}
}

func (f *follower) deliver(page []byte) error {
	cursor, err := f.take(page)
	if err == nil {
		f.cursor = cursor
	}
	return err
}

func (f *follower) poll(ctx context.Context) error {
	r := f.request()
	r.path += "&wait=" + pollSeconds
	answer, err := f.client.attempt(ctx, r)
	if err != nil {
		return err
	}
	return f.deliver(answer.body)
}

func (f *follower) stream(ctx context.Context) error {
	r := f.request()
	r.header = http.Header{"Accept": {eventStream}}
	x, err := f.client.open(ctx, r)
	if err != nil {
		return err
	}
	defer x.close()
	if !strings.HasPrefix(x.response.Header.Get("Content-Type"), eventStream) {
		return errNoStream
	}
	lines := bufio.NewScanner(x.watched(x.response.Body))
	lines.Buffer(nil, maxReplyBytes)
	var event string
	var data []byte
	for lines.Scan() {
		name, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case string(name) == "event":
			event = string(value)
		case string(name) == "data":
			data = append(append(data, value...), '\n')
		case len(lines.Bytes()) == 0:
			// Time spent on a page is not the connection's silence.
			x.watchdog.Stop()
			if err := f.dispatch(x, event, data); err != nil {
				return err
			}
			event, data = "", nil
		}
	}
	if err = lines.Err(); err == nil {
		err = io.ErrUnexpectedEOF
	}
	return x.broken(err)
}

func (f *follower) dispatch(x *exchange, event string, data []byte) error {
	switch event {
	case "page":
		return f.deliver(data)
	case "error":
		problem := new(protocol.Problem)
		if err := json.Unmarshal(data, problem); err != nil {
			return fmt.Errorf("read the stream's error: %w", err)
		}
		// An expired token is replaced when the next request gets its 401.
		if problem.Status > http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusUnauthorized {
			return x.failOver(&setback{error: problem})
		}
		return problem
	}
	return nil
}
