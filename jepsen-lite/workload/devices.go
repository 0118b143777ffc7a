package workload

import (
	"context"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

const maxBatch = 3

// device pushes numbered mutations. One that it gives up on leaves its number to the next.
type device struct {
	outbox[protocol.PushReply]
	acknowledged int64
}

// push reports whether the device's sequence is still sound.
func (d *device) push(ctx context.Context, kind history.Kind, space string, writes []history.Write, resolution *protocol.Resolution) (*history.Op, bool) {
	mutations := make([]protocol.Mutation, len(writes))
	for i, w := range writes {
		mutations[i] = mutation(w, d.name, d.acknowledged+int64(i)+1)
	}
	if resolution != nil {
		mutations[0].Kind, mutations[0].Resolution = protocol.KindResolve, resolution
	}
	op := d.deliver(ctx, push(kind, space, writes, mutations...))
	if op.Outcome == history.OK {
		d.acknowledged += int64(len(writes))
	}
	return op, !op.Surprise
}

// editNotes edits shared records from the versions that it saw last, as a device
// that is often offline would, and resolves some of the conflicts that follow.
func (c *client) editNotes(ctx context.Context) {
	d, seen := device{outbox: outbox[protocol.PushReply]{client: c}}, map[string]int64{}
	for sound := true; sound && c.next(ctx); {
		var writes []history.Write
		var resolution *protocol.Resolution
		if c.oneIn(4) {
			writes, resolution = c.chooseResolution(ctx)
		}
		if resolution == nil {
			for range 1 + c.random.IntN(maxBatch) {
				entity := c.entity(3)
				writes = append(writes, history.Write{ID: c.newID(), Entity: entity, Base: seen[entity]})
			}
		}
		var op *history.Op
		op, sound = d.push(ctx, history.Edit, c.notes, writes, resolution)
		for i, result := range op.Results[:min(len(op.Results), len(writes))] {
			seen[writes[i].Entity] = result.Version
		}
	}
}

// chooseResolution discards some candidates of a conflict, if it finds one.
func (c *client) chooseResolution(ctx context.Context) ([]history.Write, *protocol.Resolution) {
	entity := c.entity(3)
	_, listing := send[protocol.Groups](ctx, c, exchange{
		op:      history.Op{Kind: history.Look, Space: c.notes},
		request: testcluster.Request{Path: testcluster.SpacePath(c.notes, "conflicts") + "?collection=" + collection + "&entity=" + entity},
	})
	if listing == nil || len(listing.Groups) == 0 {
		return nil, nil
	}
	_, record := send[protocol.Record](ctx, c, getRecord(history.Look, c.notes, entity))
	if record == nil {
		return nil, nil
	}
	group, all := listing.Groups[0], c.oneIn(3)
	w := history.Write{ID: c.newID(), Entity: entity, Base: record.Version}
	resolution := &protocol.Resolution{Group: group.ID, Revision: group.Revision}
	for _, candidate := range group.Candidates {
		if !candidate.Resolved && (all || len(w.Resolves) == 0 || c.oneIn(2)) {
			resolution.Candidates, w.Resolves = append(resolution.Candidates, candidate.ID), append(w.Resolves, candidate.MutationID)
		}
	}
	return []history.Write{w}, resolution
}

// count raises the version of a record of its own by one with each mutation. That
// shows how often they were applied, after their commits have been pruned.
func (c *client) count(ctx context.Context) {
	d := device{outbox: outbox[protocol.PushReply]{client: c}}
	for sound := true; sound && c.next(ctx); {
		writes := make([]history.Write, 1+c.random.IntN(maxBatch))
		for i := range writes {
			writes[i] = history.Write{ID: c.newID(), Entity: c.name, Base: d.acknowledged + int64(i)}
		}
		var op *history.Op
		if op, sound = d.push(ctx, history.Count, c.counters, writes, nil); len(op.Results) > 0 && op.Results[0].Commit > 0 {
			c.counted.Store(op.Results[0].Commit)
		}
	}
}
