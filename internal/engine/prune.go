package engine

import "slices"

// pruneStep is the most commits that a request prunes when it is asked to.
const pruneStep = 4096

// due says which of a space's oldest rows are past its retention.
type due struct {
	commit, envelope, marker bool
}

func (s *Space) due(name string, retention Retention, now int64) due {
	commits, keys := retention.Commits.Milliseconds(), retention.Keys.Milliseconds()
	if hidden(name) {
		// A claim must outlast its receipt, which another shard prunes in its own time.
		keys = max(keys, 2*commits)
	}
	envelopes := s.Marker - s.EnvelopesPruned
	return due{
		commit:   s.Commit > s.Pruned && (s.HistoryBytes > retention.Bytes || now-s.OldestCommitTime >= commits),
		envelope: envelopes > retention.Envelopes || envelopes > 0 && now-s.OldestEnvelopeTime >= min(commits, keys),
		marker:   s.EnvelopesPruned > s.MarkersPruned && now-s.OldestMarkerTime >= keys,
	}
}

// Due reports whether the named space has something to prune at this time.
func (s *Space) Due(name string, retention Retention, now int64) bool {
	return s.due(name, retention, now) != due{}
}

// pruneDue prunes what is past retention. It goes a little faster than the
// request added to the history, so that a busy space keeps itself in bounds.
func (r *run) pruneDue(added int64) {
	retention := r.env.Rules.Retention()
	r.work = 0
	for steps := 2*added + 8; steps > 0 && !r.work.Exhausted(); steps-- {
		next := r.space.due(r.request.Space, retention, r.now)
		if next == (due{}) {
			return
		}
		if next.commit {
			r.pruneCommit()
		}
		if next.envelope {
			r.pruneEnvelope()
		}
		if next.marker {
			r.pruneMarker()
		}
	}
}

// pruneThrough takes one bounded step towards pruning the commits up to last.
func (r *run) pruneThrough(last int64) {
	last = min(last, r.space.Commit, r.space.Pruned+pruneStep)
	for r.space.Pruned < last && !r.work.Exhausted() {
		r.pruneCommit()
	}
}

// pruneCommit deletes the oldest commit, and what was kept only for its sake.
func (r *run) pruneCommit() {
	r.space.Pruned++
	commit := GetCommit(r.state, r.space.Pruned)
	r.state.Delete(CommitKey(r.space.Pruned))
	size := commit.Bytes()
	r.space.HistoryBytes -= size
	r.work.Spend(size)

	m := &commit.Mutation
	if commit.Audit == nil {
		r.state.Delete(named(TableReceipt, m.ID))
	}
	if m.Replica != "" {
		replica := GetReplica(r.state, m.Replica)
		replica.Pruned = m.Sequence
		r.state.Put(named(TableReplica, m.Replica), &replica)
	}
	for i := range commit.Changes {
		r.pruneChange(&commit.Changes[i])
	}

	r.space.OldestCommitTime = 0
	if r.space.Pruned < r.space.Commit {
		r.space.OldestCommitTime = GetCommit(r.state, r.space.Pruned+1).Time
	}
}

func (r *run) pruneChange(change *Change) {
	for _, group := range change.Groups {
		if !group.Open {
			r.state.Delete(named(TableClosedGroup, group.ID))
		}
	}
	version := change.Record.Version
	if change.Record.Deleted && GetRecord(r.state, change.Collection, change.Entity).Version == version {
		// Forgotten makes a write from before the deletion conflict, should the id be revived.
		tombstone := &Record{Version: version, Deleted: true, Purged: true, Forgotten: version}
		r.state.Put(RecordKey(change.Collection, change.Entity), tombstone)
		r.dropGuardedGroups(change)
	}
}

// dropGuardedGroups deletes the open conflicts of a purged record that not all
// could read. Nothing is left to say who could, so whoever revived the id would
// be shown their values.
func (r *run) dropGuardedGroups(change *Change) {
	if rules := r.env.Rules.Collection(change.Collection); rules != nil && !rules.Guarded() {
		return
	}
	for _, field := range r.contestable(change) {
		key := GroupKey(change.Collection, change.Entity, field)
		r.work.Spend(lookupBytes)
		if group := get[Group](r.state, key); group != nil {
			for _, member := range group.Members {
				r.state.Delete(candidateKey(group.ID, member.Commit))
			}
			r.work.Spend(rowBytes * int64(len(group.Members)))
			r.state.Delete(key)
		}
	}
}

// contestable lists the fields of a record that may have an open conflict. Only a
// record that has forgotten fields can have one on a field that it does not name.
func (r *run) contestable(change *Change) (fields []string) {
	if change.Record.Forgotten > 0 {
		r.work.Spend(scanBytes)
		return slices.Collect(r.state.Names(GroupKey(change.Collection, change.Entity, ""), ""))
	}
	for _, field := range change.Record.Fields {
		fields = append(fields, field.Name)
	}
	return fields
}
