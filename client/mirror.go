package client

import (
	"iter"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// page is a [protocol.Page] with only what the mirror needs, and fields left as they came.
type page struct {
	Records []Record `json:"records"`
	Commits []struct {
		Commit  int64        `json:"commit"`
		Changes []feedChange `json:"changes"`
	} `json:"commits"`
	Cursor  string `json:"cursor"`
	Through int64  `json:"through"`
	More    bool   `json:"more"`
}

type feedChange struct {
	Kind          protocol.ChangeKind `json:"kind"`
	Record        Record              `json:"record"`
	Collection    string              `json:"collection"`
	Entity        string              `json:"entity"`
	Version       int64               `json:"version"`
	Group         *protocol.Group     `json:"group"`
	Capability    string              `json:"capability"`
	StateRevision int64               `json:"state_revision"`
}

// mirror is the server's state, as far as the feeds have brought it.
type mirror struct {
	progress
	rows   map[string]map[string]*row
	groups map[recordKey][]protocol.Group
	// closed holds the records whose last conflict has gone, until that is stored.
	closed map[recordKey]bool
}

type progress struct {
	// Feeds has a place for each view, by its query.
	Feeds map[string]place `json:"feeds"`
	// Relist says that there may be conflicts which the feed will not bring.
	Relist bool `json:"relist,omitzero"`
}

type place struct {
	Cursor  string `json:"cursor"`
	Through int64  `json:"through"`
}

// row is the highest version of a record that any view has told of. It stays
// when the record goes, so that a view that lags cannot bring the record back.
type row struct {
	Version int64 `json:"v"`
	// Fields is nil once it has left all views. A deleted record keeps them, for a restore.
	Fields  jsontext.Value `json:"f,omitzero"`
	Deleted bool           `json:"d,omitzero"`
	In      []membership   `json:"in,omitzero"`
	// Once it has left all views, Seen is the last version that was shown, and After
	// the last own write since.
	Seen  int64  `json:"seen,omitzero"`
	After string `json:"after,omitzero"`
}

// membership says that a view held the record at this version.
type membership struct {
	View    string `json:"q,omitzero"`
	Version int64  `json:"v"`
}

func (r *row) live() bool { return r != nil && r.Fields != nil && !r.Deleted && len(r.In) > 0 }

func (r *row) version() int64 {
	if r == nil {
		return 0
	}
	return r.Version
}

func (r *row) left() bool { return r != nil && r.Fields == nil && !r.Deleted }

// basis is what an edit may claim to know. The version at which a record left was never shown.
func (r *row) basis() (base int64, dependsOn string) {
	if r.left() {
		return r.Seen, r.After
	}
	return r.version(), ""
}

func (r *row) find(view string) int {
	return slices.IndexFunc(r.In, func(in membership) bool { return in.View == view })
}

func newMirror(views []View) *mirror {
	m := &mirror{rows: map[string]map[string]*row{}, groups: map[recordKey][]protocol.Group{}, closed: map[recordKey]bool{}}
	m.Feeds = map[string]place{}
	if len(views) == 0 {
		views = []View{{}}
	}
	for _, view := range views {
		m.Feeds[view.query()] = place{}
	}
	return m
}

func (m *mirror) row(key recordKey) *row { return m.rows[key.collection][key.entity] }

func (m *mirror) put(key recordKey, r *row) {
	if m.rows[key.collection] == nil {
		m.rows[key.collection] = map[string]*row{}
	}
	m.rows[key.collection][key.entity] = r
}

func (m *mirror) ensure(key recordKey) *row {
	r := m.row(key)
	if r == nil {
		r = new(row)
		m.put(key, r)
	}
	return r
}

func (m *mirror) all() iter.Seq2[recordKey, *row] {
	return func(yield func(recordKey, *row) bool) {
		for collection, rows := range m.rows {
			for entity, r := range rows {
				if !yield(recordKey{collection, entity}, r) {
					return
				}
			}
		}
	}
}

// through is the commit that every view has reached.
func (m *mirror) through() int64 {
	through := int64(math.MaxInt64)
	for _, at := range m.Feeds {
		through = min(through, at.Through)
	}
	return through
}

// apply takes in a page of a view, and calls touch before it changes a record or its conflicts.
func (m *mirror) apply(view string, p *page, touch func(recordKey)) {
	at := m.Feeds[view]
	if p.Through < at.Through {
		return
	}
	m.Relist = m.Relist || at.Cursor == ""
	for _, record := range p.Records {
		touch(record.key())
		m.enter(view, record)
	}
	for _, commit := range p.Commits {
		// A stream and a pull may overlap.
		if commit.Commit <= at.Through {
			continue
		}
		for i := range commit.Changes {
			m.applyChange(view, &commit.Changes[i], touch)
		}
	}
	m.Feeds[view] = place{Cursor: p.Cursor, Through: p.Through}
}

func (m *mirror) applyChange(view string, change *feedChange, touch func(recordKey)) {
	switch change.Kind {
	case protocol.ChangeRecord:
		key := change.Record.key()
		touch(key)
		// A record that comes into sight may bring old conflicts with it.
		m.Relist = m.Relist || change.Record.Version > 1 && !m.row(key).live()
		m.enter(view, change.Record)
	case protocol.ChangeDeleted, protocol.ChangeLeft:
		key := recordKey{change.Collection, change.Entity}
		touch(key)
		m.leave(view, key, change.Version, change.Kind == protocol.ChangeDeleted)
	case protocol.ChangeConflict:
		if group := change.Group; group != nil {
			touch(recordKey{group.Collection, group.Entity})
			m.mergeGroup(*group)
		}
	}
}

func (m *mirror) enter(view string, record Record) {
	r := m.ensure(record.key())
	if i := r.find(view); i >= 0 {
		r.In[i].Version = max(r.In[i].Version, record.Version)
	} else {
		r.In = append(r.In, membership{View: view, Version: record.Version})
	}
	if record.Version > r.Version || record.Version == r.Version && r.Fields == nil && !r.Deleted {
		r.Version, r.Fields, r.Deleted = record.Version, record.Fields, false
	}
}

func (m *mirror) leave(view string, key recordKey, version int64, deleted bool) {
	r := m.ensure(key)
	if r.Fields != nil {
		r.Seen, r.After = r.Version, ""
	}
	// A first sync's records can be newer than the commits that follow them.
	if i := r.find(view); i >= 0 && r.In[i].Version <= version {
		r.In = slices.Delete(r.In, i, i+1)
	}
	if version >= r.Version && (deleted || len(r.In) == 0) {
		r.Version, r.Deleted = version, deleted
	}
	m.tidy(key, r)
}

// tidy forgets what the app may no longer see of a record.
func (m *mirror) tidy(key recordKey, r *row) {
	if len(r.In) == 0 && !r.Deleted {
		r.Fields = nil
	}
	if !r.live() {
		m.setGroups(key, nil)
	}
}

func (m *mirror) setGroups(key recordKey, groups []protocol.Group) {
	if len(groups) > 0 {
		m.groups[key] = groups
	} else if m.groups[key] != nil {
		delete(m.groups, key)
		m.closed[key] = true
	}
}

// mergeGroup applies a change, which lists only the candidates that it added or closed.
func (m *mirror) mergeGroup(change protocol.Group) {
	key := recordKey{change.Collection, change.Entity}
	groups := slices.Clone(m.groups[key])
	var candidates []protocol.Candidate
	if i := slices.IndexFunc(groups, func(g protocol.Group) bool { return g.ID == change.ID }); i >= 0 {
		if groups[i].Revision >= change.Revision {
			return
		}
		candidates = slices.Clone(groups[i].Candidates)
		groups = slices.Delete(groups, i, i+1)
	} else if change.Open && change.Revision > 1 {
		m.Relist = true
	}
	for _, changed := range change.Candidates {
		candidates = slices.DeleteFunc(candidates, func(c protocol.Candidate) bool { return c.ID == changed.ID })
		if !changed.Resolved {
			candidates = append(candidates, changed)
		}
	}
	if change.Candidates = candidates; change.Open && m.row(key).live() {
		groups = append(groups, change)
	}
	m.setGroups(key, groups)
}
