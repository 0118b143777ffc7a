package client

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// envelope is a [protocol.Envelope] whose numbers are yet to be judged.
type envelope struct {
	Schema      jsontext.Value `json:"schema"`
	MutationID  string         `json:"mutation_id"`
	Replayed    bool           `json:"replayed"`
	Result      jsontext.Value `json:"result"`
	Projections []projection   `json:"projections"`
}

type projection struct {
	Capability string         `json:"capability"`
	Schema     jsontext.Value `json:"schema"`
	Revision   jsontext.Value `json:"state_revision"`
	Snapshot   jsontext.Value `json:"snapshot"`
}

// update is a projection that has passed every check.
type update struct {
	capability string
	revision   int64
	snapshot   jsontext.Value
	// fill sets a typed slot, and is nil for an opaque one.
	fill func(*Slots)
}

func isInteger(value jsontext.Value, want int64) bool {
	return string(value) == strconv.FormatInt(want, 10)
}

func parseEnvelope(body []byte) (e envelope, err error) {
	if err := json.Unmarshal(body, &e); err != nil {
		return e, refuse(CodeMalformedSnapshot, "the envelope is malformed: %v", err)
	}
	if !isInteger(e.Schema, protocol.Schema) {
		return e, refuse(CodeUnsupportedSchema, "the envelope has schema %s", e.Schema)
	}
	return e, nil
}

// validate checks a whole reply before any of it is applied.
func (p *Projections) validate(projections []projection, required []string) ([]update, error) {
	updates := make([]update, 0, len(projections))
	has := func(name string) bool {
		return slices.ContainsFunc(updates, func(u update) bool { return u.capability == name })
	}
	for i, next := range projections {
		switch name := next.Capability; {
		case !slices.Contains(p.known, name):
			return nil, refuse(CodeUnknownCapability, "the reply has the unknown capability %q", name)
		case has(name):
			return nil, refuse(CodeDuplicateCapability, "the reply has %q twice", name)
		case i > 0 && name < projections[i-1].Capability:
			return nil, refuse(CodeWrongOrder, "the reply has %q after %q", name, projections[i-1].Capability)
		}
		u, err := p.check(next, 1)
		if err != nil {
			return nil, err
		}
		updates = append(updates, u)
	}
	for _, name := range required {
		if !has(name) {
			return nil, refuse(CodeIncomplete, "the reply lacks %q", name)
		}
	}
	for _, name := range required {
		if !p.hasSlot(name) {
			return nil, refuse(CodeUnbound, "%q has no slot; add it to Options.Slots", name)
		}
	}
	return updates, nil
}

func (p *Projections) check(in projection, leastRevision int64) (u update, err error) {
	u = update{capability: in.Capability, snapshot: in.Snapshot}
	if !isInteger(in.Schema, protocol.Schema) {
		return u, refuse(CodeUnsupportedSchema, "%q has schema %s", in.Capability, in.Schema)
	}
	if u.revision, err = strconv.ParseInt(string(in.Revision), 10, 64); err != nil || u.revision < leastRevision {
		return u, refuse(CodeInvalidRevision, "%q has revision %s", in.Capability, in.Revision)
	}
	var members map[string]jsontext.Value
	if in.Snapshot.Kind() != '{' || json.Unmarshal(in.Snapshot, &members) != nil {
		return u, refuse(CodeMalformedSnapshot, "the snapshot of %q is not an object", in.Capability)
	}
	if !isInteger(members["revision"], u.revision) {
		return u, refuse(CodeRevisionMismatch, "%q has revision %d, and its snapshot %s", in.Capability, u.revision, members["revision"])
	}
	if decode := p.typed[in.Capability]; decode != nil {
		if u.fill, err = decode(in.Snapshot, members); err != nil {
			return u, refuse(CodeMalformedSnapshot, "the snapshot of %q: %v", in.Capability, err)
		}
	} else if len(in.Snapshot) > p.maxBytes && p.hasSlot(in.Capability) {
		return u, refuse(CodeSnapshotTooLarge, "the snapshot of %q has %d bytes, and the limit is %d", in.Capability, len(in.Snapshot), p.maxBytes)
	}
	return u, nil
}
