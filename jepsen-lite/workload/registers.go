package workload

import (
	"context"
	"net/http"
	"strconv"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// useRegisters reads a few contended records, and writes them on condition that
// they are still at the version read.
func (c *client) useRegisters(ctx context.Context) {
	for c.next(ctx) {
		space, entity := c.registers[c.random.IntN(len(c.registers))], c.entity(1)
		op, record := send[protocol.Record](ctx, c, getRecord(history.Read, space, entity))
		if op.Outcome != history.OK || c.oneIn(4) {
			continue
		}
		w := history.Write{ID: c.newID(), Entity: entity}
		if record != nil {
			w.Base = record.Version
		}
		// Resting first lets another writer get in between.
		if c.oneIn(3) && !c.next(ctx) {
			return
		}
		c.swap(ctx, space, w)
		if c.oneIn(2) {
			c.moveOn()
			send[protocol.Record](ctx, c, getRecord(history.Read, space, entity))
		}
	}
}

func (c *client) swap(ctx context.Context, space string, w history.Write) {
	if c.oneIn(2) {
		// A replica of its own spares it from retrying to keep a sequence whole.
		m := mutation(w, w.ID, 1)
		m.ExpectedVersion = &w.Base
		x := push(history.Swap, space, []history.Write{w}, m)
		x.op.Entity = w.Entity
		send[protocol.PushReply](ctx, c, x)
		return
	}
	header := http.Header{"If-Match": {`"` + strconv.FormatInt(w.Base, 10) + `"`}}
	if w.Base == 0 {
		header = http.Header{"If-None-Match": {"*"}}
	}
	send[protocol.Result](ctx, c, exchange{
		op:       history.Op{Kind: history.Swap, Space: space, Entity: w.Entity, Writes: []history.Write{w}},
		request:  testcluster.Request{Method: http.MethodPut, Path: recordPath(space, w.Entity), Header: header, Body: encode(fields(w.ID))},
		refusals: []protocol.Code{protocol.CodeRevisionMismatch},
	})
}
