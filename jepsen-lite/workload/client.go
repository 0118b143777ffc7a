package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// How long clients wait for a reply. A node answers within ten seconds.
const (
	hasty   = 700 * time.Millisecond
	patient = 12 * time.Second
)

var errDropped = fmt.Errorf("%w: it was dropped on its way to the client", testcluster.ErrNoReply)

// client sends one request at a time.
type client struct {
	*Load
	name     string
	api      *testcluster.Client
	random   *rand.Rand
	patience time.Duration
	node     int
	// pinned keeps it on its node.
	pinned bool
	writes int
}

func (c *client) oneIn(n int) bool { return c.random.IntN(n) == 0 }

func (c *client) moveOn() {
	if targets := c.Targets(); !c.pinned {
		c.node = targets[c.random.IntN(len(targets))]
	}
}

// rest reports whether the client may still send requests.
func (c *client) rest(ctx context.Context) bool {
	return wait.For(ctx, time.Duration(c.random.Int64N(2*int64(c.Rest)+1)))
}

// next rests, and reports whether the client may start something new.
func (c *client) next(ctx context.Context) bool { return c.rest(ctx) && !c.finishing.Load() }

func (c *client) newID() string {
	c.writes++
	return c.name + "-" + strconv.Itoa(c.writes)
}

// entity picks one of a few records that all clients are using at this time.
func (c *client) entity(few int) string {
	const lifetime = 10 * time.Second
	return fmt.Sprintf("e%d-%d", c.Recorder.Now()/lifetime, c.random.IntN(few))
}

// exchange is a request, and how to record it.
type exchange struct {
	op      history.Op
	request testcluster.Request
	// refusals are the errors that count as a verdict.
	refusals []protocol.Code
}

// send sends and records a request. The reply is nil unless it is a success.
func send[Reply any](ctx context.Context, c *client, x exchange) (*history.Op, *Reply) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	op := c.begin(x)
	reply, err := testcluster.Call[Reply](ctx, c.api, c.node, x.request)
	if c.dropping.Load() && c.oneIn(3) {
		err = errDropped
	}
	if c.end(op, &reply, err, x.refusals); err != nil {
		return op, nil
	}
	return op, &reply
}

func (c *client) begin(x exchange) *history.Op {
	op, r := x.op, x.request
	op.Client, op.Node = c.name, testcluster.Name(c.node)
	op.Request = cmp.Or(r.Method, http.MethodGet) + " " + r.Path
	for name, values := range r.Header {
		op.Request += " " + name + ": " + values[0]
	}
	if body, ok := r.Body.(string); ok {
		op.Request += " " + body
	}
	op.Start = c.Recorder.Now()
	return &op
}

func (c *client) end(op *history.Op, reply any, err error, refusals []protocol.Code) {
	if op.End, op.Outcome = c.Recorder.Now(), history.OK; err == nil {
		keep(op, reply)
	} else {
		classify(op, err, refusals)
	}
	c.Recorder.Add(op)
	if op.Outcome != history.OK || !op.Waits && c.oneIn(4) {
		c.moveOn()
	}
}

func keep(op *history.Op, reply any) {
	switch reply := reply.(type) {
	case *protocol.PushReply:
		op.Results = reply.Results
		op.Surprise = len(op.Results) != len(op.Writes) || slices.ContainsFunc(op.Results, func(r protocol.Result) bool {
			return r.Commit == 0 && (r.Status != protocol.StatusReceiptPruned || op.Kind != history.Count)
		})
	case *protocol.Result:
		op.Results = []protocol.Result{*reply}
	case *protocol.Record:
		op.Record = reply
	case *protocol.Envelope:
		op.Envelope = reply
	case *protocol.Page:
		op.Page = reply
	}
}

func classify(op *history.Op, err error, refusals []protocol.Code) {
	op.Error = err.Error()
	op.Problem, _ = errors.AsType[*protocol.Problem](err)
	failure, _ := errors.AsType[*net.OpError](err)
	switch code := testcluster.Code(err); {
	case slices.Contains(refusals, code):
	case code == protocol.CodeOverloaded, code == protocol.CodeUnavailable, code == protocol.CodeDiskFull,
		failure != nil && failure.Op == "dial":
		op.Outcome = history.Failed
	default:
		op.Outcome = history.Unknown
		op.Surprise = code != protocol.CodeOutcomeUnknown && !errors.Is(err, testcluster.ErrNoReply)
	}
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func fields(id string) map[string]string { return map[string]string{history.Field: id} }

// mutation writes its own id to a record, which it creates if it has no base.
func mutation(w history.Write, replica string, sequence int64) protocol.Mutation {
	m := protocol.Mutation{
		ID: w.ID, Replica: replica, Sequence: sequence, Collection: collection, Entity: w.Entity, Kind: protocol.KindUpdate, BaseVersion: w.Base,
		Operations: []protocol.Operation{{Op: protocol.OpSet, Field: history.Field, Value: jsontext.Value(encode(w.ID))}},
	}
	if w.Base == 0 {
		m.Kind = protocol.KindCreate
	}
	return m
}

func push(kind history.Kind, space string, writes []history.Write, mutations ...protocol.Mutation) exchange {
	return exchange{
		op:      history.Op{Kind: kind, Space: space, Writes: writes},
		request: testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(space, "push"), Body: encode(protocol.Push{Mutations: mutations})},
	}
}

func recordPath(space, entity string) string {
	return testcluster.SpacePath(space, "records", collection, entity)
}

func getRecord(kind history.Kind, space, entity string) exchange {
	return exchange{
		op:       history.Op{Kind: kind, Space: space, Entity: entity},
		request:  testcluster.Request{Path: recordPath(space, entity)},
		refusals: []protocol.Code{protocol.CodeNotFound, protocol.CodeEntityNotFound},
	}
}
