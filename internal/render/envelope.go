package render

import (
	"net/http"
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// commanded answers a command with a [protocol.Envelope], or with its refusal.
func commanded(envelope *engine.Envelope, replayed bool, known []string) Answer {
	if envelope.Result.Refused() {
		problem := refusal(&envelope.Result, replayed)
		problem.Status = http.StatusUnprocessableEntity
		return Problem(problem)
	}
	const usualBytes = 1 << 10
	body := make(JSON, 0, usualBytes).Raw(`{"schema":`).Int(protocol.Schema).
		Text("mutation_id", envelope.ID).Member("replayed").Bool(replayed).Optional("result", envelope.Output)
	return OK(body.projections(envelope.Projections, known).Raw("}"))
}

// Synced answers a player sync.
func Synced(projections []engine.Projection) Answer {
	return OK(JSON(`{"schema":`).Int(protocol.Schema).projections(projections, nil).Raw("}"))
}

func (j JSON) projections(projections []engine.Projection, known []string) JSON {
	j = j.Member("projections").Raw("[")
	for _, projection := range projections {
		if len(known) == 0 || slices.Contains(known, projection.Capability) {
			j = j.Item().Projection(projection)
		}
	}
	return j.Raw("]")
}

// Projection adds a [protocol.Projection].
func (j JSON) Projection(p engine.Projection) JSON {
	j = j.Raw("{").Text("capability", p.Capability).Member("schema").Int(protocol.Schema).Member("state_revision").Int(p.Revision)
	if len(p.Snapshot) > 0 {
		j = j.Member("snapshot").Raw(`{"revision":`).Int(p.Revision)
		if string(p.Snapshot) != "{}" {
			j = j.Raw(",")
		}
		j = j.Value(p.Snapshot[1:])
	}
	return j.Raw("}")
}
