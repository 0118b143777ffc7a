package testcluster

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/protocol"
)

// Event is a server-sent event. It has no name if it is a comment.
type Event struct{ Name, ID, Data string }

// Events reads a stream of server-sent events.
type Events struct{ *bufio.Reader }

// ReadEvents takes what a request for a stream returned, and returns the stream or
// the problem that came instead. The caller closes the body of a stream.
func ReadEvents(response *http.Response, err error) (Events, error) {
	if err == nil && response.StatusCode == http.StatusOK {
		return Events{bufio.NewReader(response.Body)}, nil
	}
	reply, err := readReply(response, err)
	if err == nil {
		err = reply.Decode(nil)
	}
	return Events{}, err
}

// Next returns the next event or comment. An error event is returned as its
// problem, and the end of the stream as [ErrNoReply].
func (s Events) Next() (e Event, err error) {
	for {
		line, err := s.ReadString('\n')
		if err != nil {
			return e, fmt.Errorf("%w: the stream ended: %w", ErrNoReply, err)
		}
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case name == "event":
			e.Name = value
		case name == "id":
			e.ID = value
		case name == "data":
			e.Data += value
		case name == "" && e.Name == "error":
			problem := new(protocol.Problem)
			if err := json.Unmarshal([]byte(e.Data), problem, json.RejectUnknownMembers(true)); err != nil {
				return e, err
			}
			return e, problem
		case name == "":
			return e, nil
		}
	}
}

// NextNamed is like Next, but passes over comments.
func (s Events) NextNamed() (e Event, err error) {
	for e.Name == "" && err == nil {
		e, err = s.Next()
	}
	return e, err
}

// NextPage returns the next event, which must be a page.
func (s Events) NextPage() (page protocol.Page, err error) {
	e, err := s.NextNamed()
	if err == nil {
		err = json.Unmarshal([]byte(e.Data), &page, json.RejectUnknownMembers(true))
	}
	if err == nil && (e.Name != "page" || e.ID != page.Cursor) {
		err = fmt.Errorf("%+v is not a page with its cursor as its id", e)
	}
	return page, err
}
