// Package query answers reads from one view of a shard.
//
// Everything about a record goes through the read rule, and each page ends after
// a bounded amount of work, however little of the space its reader may see.
package query

import (
	"context"
	"errors"
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

var (
	// ErrTooStale says that only the latest state can answer this cursor.
	ErrTooStale = errors.New("the replica may be behind the cursor")
	// ErrNeedsSync says that a capability must be brought up to date by a write.
	ErrNeedsSync = errors.New("a capability is out of date")
)

// rowWork is what looking at a row costs, besides its bytes.
const rowWork = 1 << 10

// reader is one query at work.
type reader struct {
	*Query
	running *fsm.Running
	rows    *store.SpaceView
	space   engine.Space
	work    engine.Work
}

// Run answers a query from a shard's state. Its error is one of this package's,
// [fsm.ErrOtherApp], the context's or the disk's.
func Run(ctx context.Context, state *fsm.FSM, spaces *fsm.Spaces, q *Query) (render.Answer, error) {
	view, err := state.View(ctx)
	if err != nil {
		return render.Answer{}, err
	}
	answer, err := run(view, spaces.Running(), q)
	if err := view.Close(); err != nil {
		return render.Answer{}, err
	}
	return answer, err
}

func run(view *store.View, running *fsm.Running, q *Query) (render.Answer, error) {
	switch {
	case running.App.Epoch == 0:
		// The replica has yet to receive its first snapshot.
		return render.Answer{}, ErrTooStale
	case q.Kind == KindSpaces:
		return listSpaces(view, q), nil
	case q.App != running.App.Version:
		return render.Answer{}, fsm.ErrOtherApp
	}
	r := &reader{Query: q, running: running, rows: view.Space(q.Space)}
	r.space = engine.GetSpace(r.rows)
	answer, err := r.answer()
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		answer, err = render.Problem(problem), nil
	}
	answer.Epoch = r.epoch()
	return answer, err
}

func (r *reader) epoch() int64 { return r.space.Epoch(r.running.App.Epoch) }

func (r *reader) answer() (render.Answer, error) {
	if r.Epoch != nil {
		if problem := r.space.CheckEpoch(r.running.App.Epoch, *r.Epoch); problem != nil {
			return render.Answer{}, problem
		}
	}
	switch r.Kind {
	case KindRecord:
		return r.record()
	case KindRecords:
		return r.records()
	case KindConflicts:
		return r.conflicts()
	case KindReceipt:
		return r.receipt()
	case KindReplica:
		return r.replica()
	case KindPull, KindHints:
		return r.pull()
	case KindSummary:
		return r.summary(), nil
	case KindProjection:
		return r.projection()
	default:
		return r.sync()
	}
}

func (r *reader) subject(entity string) engine.Subject {
	return engine.Subject{Space: r.Space, Entity: entity, Caller: &r.Caller, Work: &r.work}
}

func (r *reader) mayRead(collection, entity string, record *engine.Record) bool {
	return engine.MayRead(r.running.Rules.Collection(collection), r.subject(entity), record)
}

// full reports whether a page with this many items and this body must end.
func (r *reader) full(items int, body render.JSON) bool {
	return items >= r.Limit || len(body) >= protocol.PageBytes || r.work.Exhausted()
}

// roomy grows a page that is nearly out of room, in far fewer steps than append
// would take, but not past what it is likely to need.
func (r *reader) roomy(items int, body render.JSON) render.JSON {
	if items == 0 || cap(body)-len(body) > len(body)/items {
		return body
	}
	rest := len(body) / items * (r.Limit - items)
	return slices.Grow(body, min(rest+rest/16, 3*len(body), max(0, protocol.PageBytes-len(body))))
}

func (r *reader) receipt() (render.Answer, error) {
	commit := engine.GetReceipt(r.rows, r.Name)
	if commit == nil || !r.Caller.Admin && commit.Actor != r.Caller.Actor {
		return render.Answer{}, protocol.Errorf(protocol.CodeNotFound, "you have no receipt %q", r.Name)
	}
	return render.OK(render.JSON(nil).Receipt(commit)), nil
}

func (r *reader) replica() (render.Answer, error) {
	replica := engine.GetReplica(r.rows, r.Name)
	if replica.Acknowledged > 0 && !r.Caller.Admin && replica.Owner != r.Caller.Actor {
		return render.Answer{}, protocol.Errorf(protocol.CodeForbidden, "replica %q belongs to another actor", r.Name)
	}
	return render.Encode(protocol.Replica{Acknowledged: replica.Acknowledged}), nil
}

func (r *reader) projection() (render.Answer, error) {
	rules := r.running.Rules
	stored := engine.GetCapability(r.rows, r.Name)
	if stored.Revision == 0 {
		if !slices.Contains(rules.Capabilities(), r.Name) {
			return render.Answer{}, protocol.Errorf(protocol.CodeNotFound, "the app has no capability %q", r.Name)
		}
		stored.Document = rules.Refresh(r.Name, stored.Document, r.Now)
	}
	projection := engine.Projection{Capability: r.Name, Revision: stored.Revision, Snapshot: stored.Document.Snapshot}
	return render.OK(render.JSON(nil).Projection(projection)), nil
}

func (r *reader) sync() (render.Answer, error) {
	projections, stale := engine.Project(r.rows, r.running.Rules, r.Capabilities, max(r.Now, r.space.Time))
	if len(stale) > 0 {
		return render.Answer{}, ErrNeedsSync
	}
	return render.Synced(projections), nil
}

func listSpaces(view *store.View, q *Query) render.Answer {
	var page protocol.Spaces
	for name, space := range view.Spaces(q.Name, q.After) {
		if name >= engine.HiddenPrefix || len(page.Spaces) == q.Limit {
			break
		}
		if space.Commit > 0 {
			page.Spaces = append(page.Spaces, protocol.Space{Name: name, Commit: space.Commit})
		}
	}
	return render.Encode(page)
}
