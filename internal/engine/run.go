package engine

import (
	"github.com/synodsync/synod/protocol"
)

// workBudget is how many bytes of rows a request may read and write before the
// rest of it is put off. A step of a rule counts as some bytes too.
const workBudget = 64 << 20

// Env is all that a request depends on besides its space. It comes from the log.
type Env struct {
	Rules Rules
	// Epoch is that of every space that has not been erased since it began.
	Epoch int64
	// Time is in Unix milliseconds.
	Time int64
	// Seed is secret, and Ordinal tells apart the requests that share it.
	Seed    [16]byte
	Ordinal uint32
}

// Reply is the answer to a request.
type Reply struct {
	Epoch int64
	// Problem, if set, is the whole answer.
	Problem *protocol.Problem
	// Verdicts has one entry for each mutation of a push.
	Verdicts []Verdict
	// Envelope answers a write, a call or a sync.
	Envelope *Envelope
	Replayed bool
	// Foreign lists the ids of a claim that belong to another space.
	Foreign []string
	// Space is the space's summary afterwards.
	Space Space
}

// Verdict is one delivery of a result.
type Verdict struct {
	ID       string
	Result   *Result
	Replayed bool
}

// run is one request on its way through the rules.
type run struct {
	state   State
	env     *Env
	request *Request
	space   Space
	// now is the request's time, which is never before the space's.
	now   int64
	work  Work
	draws uint32
}

// Run carries out a request. If it panics, the caller must undo its writes.
func Run(state State, env *Env, request *Request) Reply {
	before := GetSpace(state)
	r := run{state: state, env: env, request: request, space: before, now: max(env.Time, before.Time)}
	reply := r.dispatch()
	r.pruneDue(r.space.Commit - before.Commit)
	if r.space != before {
		r.space.Time = r.now
		after := r.space
		state.Put(Key{Table: TableSpace}, &after)
	}
	reply.Epoch, reply.Space = r.space.Epoch(env.Epoch), r.space
	return reply
}

func (r *run) dispatch() Reply {
	request := r.request
	if request.Epoch != nil {
		if problem := r.space.CheckEpoch(r.env.Epoch, *request.Epoch); problem != nil {
			return Reply{Problem: problem}
		}
	}
	switch {
	case request.Push != nil:
		return Reply{Verdicts: r.push(request.Push)}
	case request.Write != nil:
		return r.write(request.Write)
	case request.Call != nil:
		return r.call(request.Call)
	case request.Sync != nil:
		return r.sync(request.Sync)
	case request.Claim != nil:
		return Reply{Foreign: r.claim(request.Claim)}
	case request.PruneThrough > 0:
		r.pruneThrough(request.PruneThrough)
	case request.Erase:
		r.erase()
	default:
		r.pruneDue(pruneStep)
	}
	return Reply{}
}

// Repeatable reports whether running the request twice has the effect of
// running it once, so that it may be sent again after an unknown outcome.
func (r *Request) Repeatable() bool {
	return !r.Erase && (r.Write == nil || r.Write.Key != "") && (r.Call == nil || r.Call.Key != "")
}

// Work counts what a request has cost, in bytes.
type Work int64

// Spend adds to the count.
func (w *Work) Spend(bytes int64) { *w += Work(bytes) }

// Exhausted reports whether the request has used up its budget.
func (w *Work) Exhausted() bool { return *w >= workBudget }
