package engine

import (
	"fmt"

	"github.com/synodsync/synod/protocol"
)

// push runs mutations in order, until one ends the push or the budget is spent.
func (r *run) push(push *Push) []Verdict {
	verdicts := make([]Verdict, len(push.Items))
	var skipped *Result
	for i := range push.Items {
		item := &push.Items[i]
		verdicts[i] = Verdict{ID: item.Mutation.ID, Result: skipped}
		if skipped != nil {
			continue
		}
		result, replayed := r.mutate(item, push.Pull)
		verdicts[i].Result, verdicts[i].Replayed = result, replayed
		if !result.Final() && result.Status != protocol.StatusReceiptPruned || r.work.Exhausted() {
			skipped = &Result{Status: protocol.StatusSkipped}
		}
	}
	return verdicts
}

// mutate takes one mutation through the checks, in their order.
func (r *run) mutate(item *Item, pull bool) (result *Result, replayed bool) {
	m := &item.Mutation
	if item.Fault != "" {
		return refusal(protocol.StatusInvalidRequest, protocol.CodeInvalidMutation, "%s", item.Fault), false
	}
	if earlier := r.checkIdentity(item); earlier != nil {
		return earlier, earlier.Final()
	}
	replica := GetReplica(r.state, m.Replica)
	if refused := r.checkOwner(m, replica); refused != nil {
		return refused, false
	}
	if refused := checkSequence(m, replica); refused != nil {
		refused.Acknowledged = replica.Acknowledged
		return refused, false
	}

	e := r.newEdit(m, &r.request.Caller)
	e.pull, e.replicaPruned = pull, replica.Pruned > 0
	out := e.judge(e.checkPrecondition, e.checkBase, e.checkDependency)
	if !out.result.Final() {
		out.result.Acknowledged = replica.Acknowledged
		return out.result, false
	}
	out.result.Acknowledged = m.Sequence
	r.state.Put(named(TableReplica, m.Replica), &Replica{Owner: r.request.Caller.Actor, Acknowledged: m.Sequence, Pruned: replica.Pruned})
	return e.commit(out), false
}

// checkIdentity returns the stored result of a repeated mutation, or the
// refusal of an id that names another.
func (r *run) checkIdentity(item *Item) *Result {
	m, caller := &item.Mutation, &r.request.Caller
	earlier := r.receipt(m.ID)
	switch {
	case earlier == nil && item.Foreign:
		return refusal(protocol.StatusProtocolError, protocol.CodeIdentityReused, "id %q is in use in another space", m.ID)
	case earlier == nil:
		return nil
	case earlier.Mutation.Fingerprint != m.Fingerprint || earlier.Actor != caller.Actor || earlier.Integration != caller.Integration:
		return refusal(protocol.StatusProtocolError, protocol.CodeIdentityReused, "id %q names another mutation, or one that another actor or integration sent", m.ID)
	}
	return &earlier.Result
}

func (r *run) receipt(id string) *Commit {
	commit := GetReceipt(r.state, id)
	if commit != nil {
		r.work.Spend(commit.Bytes())
	}
	return commit
}

func (r *run) checkOwner(m *Mutation, replica Replica) *Result {
	if replica.Acknowledged > 0 && replica.Owner != r.request.Caller.Actor {
		return refusal(protocol.StatusProtocolError, protocol.CodeReplicaNotYours, "replica %q belongs to another actor", m.Replica)
	}
	return nil
}

func checkSequence(m *Mutation, replica Replica) *Result {
	next := replica.Acknowledged + 1
	switch {
	case m.Sequence <= replica.Pruned:
		return refusal(protocol.StatusReceiptPruned, "", "sequence %d was processed, and its receipt has been pruned", m.Sequence)
	case m.Sequence < next:
		return refusal(protocol.StatusMutationGap, protocol.CodeSequenceBehind, "sequence %d belongs to another mutation; the next is %d", m.Sequence, next)
	case m.Sequence > next:
		return refusal(protocol.StatusMutationGap, protocol.ExpectedSequence(next), "sequence %d skips ahead; the next is %d", m.Sequence, next)
	}
	return nil
}

func refusal(status protocol.Status, reason protocol.Code, format string, args ...any) *Result {
	return &Result{Status: status, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func rejection(reason protocol.Code, format string, args ...any) *Result {
	return refusal(protocol.StatusRejected, reason, format, args...)
}

// Final reports whether the result settles its mutation with a receipt.
func (r *Result) Final() bool {
	switch r.Status {
	case protocol.StatusApplied, protocol.StatusPartial, protocol.StatusConflict, protocol.StatusNoop:
		return true
	default:
		return r.Refused()
	}
}

// Refused reports whether the result is a lasting no.
func (r *Result) Refused() bool {
	return r.Status == protocol.StatusRejected ||
		r.Status == protocol.StatusValidationFailed ||
		r.Status == protocol.StatusPreconditionFailed
}
