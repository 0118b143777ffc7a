package render

import "github.com/synodsync/synod/internal/engine"

// Record adds a [protocol.Record].
func (j JSON) Record(collection, entity string, record *engine.Record, origins bool) JSON {
	j = j.Raw("{").Identity(collection, entity, record.Version).Raw(`,"fields":{`)
	for i := range record.Fields {
		if field := &record.Fields[i]; len(field.Value) > 0 {
			j = j.Key(field.Name).Value(field.Value)
		}
	}
	j = j.Raw(`},"field_versions":{`)
	for i := range record.Fields {
		j = j.Key(record.Fields[i].Name).Int(record.Fields[i].Version)
	}
	if origins {
		j = j.Raw(`},"origins":{`)
		for _, field := range record.Fields {
			j = j.Key(field.Name).Provenance(record.Origin(field.Version).Author)
		}
	}
	return j.Raw("}}")
}

// Identity adds the members that name one version of a record.
func (j JSON) Identity(collection, entity string, version int64) JSON {
	return j.Text("collection", collection).Text("entity", entity).Member("version").Int(version)
}

// Provenance adds a [protocol.Provenance].
func (j JSON) Provenance(author engine.Author) JSON {
	return j.Raw("{").author(&author).Raw("}")
}

func (j JSON) author(a *engine.Author) JSON {
	return j.Text("mutation_id", a.MutationID).Text("replica", a.Replica).Text("actor", a.Actor).Text("integration", a.Integration)
}

// GroupStart adds a [protocol.Group] up to its first candidate. GroupEnd follows
// the last.
func (j JSON) GroupStart(collection, entity string, group *engine.GroupChange) JSON {
	return j.Raw("{").Text("id", group.ID).Text("collection", collection).Text("entity", entity).Text("field", group.Field).
		Member("revision").Int(group.Revision).Member("open").Bool(group.Open).Member("candidates").Raw("[")
}

// GroupEnd ends what GroupStart began.
func (j JSON) GroupEnd() JSON { return j.Raw("]}") }

// Candidate adds a [protocol.Candidate] to a group.
func (j JSON) Candidate(group string, c *engine.Candidate, resolved bool) JSON {
	j = j.Item().Raw("{").Text("id", engine.CandidateID(group, c.Origin.Commit)).Optional("value", c.Value)
	if len(c.Value) == 0 {
		j = j.Member("unset").Bool(true)
	}
	j = j.Member("resolved").Bool(resolved).author(&c.Origin.Author).Member("base_version").Int(c.Origin.BaseVersion)
	return list(j, "held", c.Held, JSON.operation).Raw("}")
}
