package http

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// exchange is one request and its reply.
type exchange struct {
	*Server
	w     http.ResponseWriter
	r     *http.Request
	token *auth.Identity
	// grant is set on the paths of a space.
	grant *cluster.Grant

	// began is zero for a request whose time says nothing of the node's speed.
	began  time.Time
	status int

	params url.Values
	// problem is the first fault found in the path, query, headers or body.
	problem *protocol.Problem
	// reserved is the exchange's part of the server's memory.
	reserved int64
}

// patiently runs one call to the cluster, which must answer in bounded time.
func (x *exchange) patiently(call func(context.Context) render.Answer) render.Answer {
	ctx, cancel := context.WithTimeout(x.r.Context(), cluster.Patience)
	defer cancel()
	return call(ctx)
}

// answer sends what call returns, unless the request had a fault.
func (x *exchange) answer(call func(context.Context) render.Answer) *protocol.Problem {
	if x.problem != nil {
		return x.problem
	}
	return x.send(x.patiently(call))
}

func (x *exchange) write(request *engine.Request) *protocol.Problem {
	if request.Epoch == nil {
		request.Epoch = x.epoch()
	}
	return x.answer(func(ctx context.Context) render.Answer { return x.node.Write(ctx, x.grant, request) })
}

func (x *exchange) read(q *query.Query) *protocol.Problem {
	if q.Stale = x.stale(); x.problem != nil {
		return x.problem
	}
	return x.send(x.ask(q))
}

// ask makes a page shorter, rather than refuse it, while memory is short.
func (x *exchange) ask(q *query.Query) render.Answer {
	const shrink = 16
	return x.patiently(func(ctx context.Context) render.Answer {
		for attempt := *q; ; attempt.Limit = max(1, attempt.Limit/shrink) {
			answer := x.node.Read(ctx, x.grant, attempt)
			if attempt.Limit <= 1 || x.reserveWithin(len(answer.Body), maxPageMemoryBytes) {
				return answer
			}
		}
	})
}
