package http

import (
	"time"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

const (
	eventStream       = "text/event-stream"
	heartbeatInterval = 15 * time.Second
	comment           = ":\n\n"
)

// stream is a reader that follows a space by server-sent events. It holds only a
// cursor, and reads each page when the client has taken the last.
type stream struct {
	*exchange
	watch *cluster.Watch
	query *query.Query
	event string
	// sent is the cursor of the last event, and behind says that it promised more.
	sent   string
	behind bool
}

// stream follows the feed until the client leaves or an error ends it. An error
// in the first page is an ordinary reply.
func (x *exchange) stream(q *query.Query, event string) *protocol.Problem {
	if id := x.r.Header.Get("Last-Event-ID"); id != "" {
		q.Cursor = id
	}
	s := stream{exchange: x, watch: x.watch(), query: q, event: event, behind: true}
	defer x.unwatch(s.watch)
	first := x.ask(q)
	if first.Failed() {
		return x.send(first)
	}
	x.describe(first)
	x.w.Header().Set("Content-Type", eventStream)
	// nginx would buffer it otherwise.
	x.w.Header().Set("X-Accel-Buffering", "no")
	if x.put([]byte(comment)) && s.deliver(first, false) && s.flush() {
		s.follow()
	}
	return nil
}

func (s *stream) follow() {
	heartbeat := time.NewTimer(untilHeartbeat())
	defer heartbeat.Stop()
	expiry := time.NewTimer(time.Until(s.token.Expires))
	defer expiry.Stop()
	for open := true; open; {
		select {
		case <-s.watch.Changed:
			open = s.deliver(s.ask(s.query), false)
		case <-heartbeat.C:
			open = s.beat()
			heartbeat.Reset(untilHeartbeat())
		case <-expiry.C:
			open = s.end(protocol.Errorf(protocol.CodeUnauthenticated, "the token has expired"))
		case <-s.stopping:
			open = s.end(protocol.Errorf(protocol.CodeUnavailable, "this node is stopping; resume on another"))
		case <-s.r.Context().Done():
			return
		}
	}
}

// untilHeartbeat ends on a whole second, so that idle streams wake in batches.
func untilHeartbeat() time.Duration {
	return heartbeatInterval - time.Second + wait.Tick(time.Second)
}

// beat shows the client that the stream lives, and checks that it still should.
func (s *stream) beat() bool {
	if problem := s.authenticate(); problem != nil {
		return s.end(problem)
	}
	if !s.put([]byte(comment)) || !s.flush() {
		return false
	}
	// A read with a quorum waits out an election, and fails if the node is cut off.
	s.query.Stale = s.watch.InTouch()
	// A cursor that only passed hidden commits is sent now, before it is pruned.
	if moved := s.isPages() && s.query.Cursor != s.sent; moved || !s.query.Stale {
		return s.deliver(s.ask(s.query), moved)
	}
	return true
}

func (s *stream) isPages() bool { return s.query.Kind == query.KindPull }

// deliver moves on to an answer, and sends it if it has news or always is set.
// It reports whether the stream goes on.
func (s *stream) deliver(answer render.Answer, always bool) bool {
	if answer.Failed() {
		s.emit("error", "", answer.Body)
		return false
	}
	s.query.Cursor, s.query.Stale = answer.Cursor, true
	if answer.More {
		s.watch.Wake()
	}
	// A client that was promised more is told when it is up to date.
	if answer.Empty && !always && (!s.isPages() || !s.behind || answer.More) {
		return true
	}
	defer s.release()
	if !s.reserve(len(answer.Body)) {
		return s.end(outOfMemory())
	}
	s.sent, s.behind = answer.Cursor, answer.More
	return s.emit(s.event, answer.Cursor, answer.Body)
}

func (s *stream) end(problem *protocol.Problem) bool {
	return s.deliver(render.Problem(problem), true)
}

// emit sends one event. data is one line of JSON, with its line end.
func (s *stream) emit(event, id string, data []byte) bool {
	head := "event: " + event
	if id != "" {
		head += "\nid: " + id
	}
	return s.put([]byte(head+"\ndata: ")) && s.put(data) && s.put([]byte("\n")) && s.flush()
}
