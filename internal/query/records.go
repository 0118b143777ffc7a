package query

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

func (r *reader) record() (render.Answer, error) {
	record := engine.GetRecord(r.rows, r.Collection, r.Entity)
	if !record.Live() || !r.mayRead(r.Collection, r.Entity, record) {
		return render.Answer{}, protocol.Errorf(protocol.CodeNotFound, "collection %q has no record %q", r.Collection, r.Entity)
	}
	answer := render.OK(make(render.JSON, 0, record.Msgsize()).Record(r.Collection, r.Entity, record, r.Origins))
	answer.Version = record.Version
	return answer, nil
}

func (r *reader) records() (render.Answer, error) {
	after, sealed := r.unseal(r.After)
	if !sealed {
		if err := protocol.CheckID(r.After); r.After != "" && err != nil {
			return render.Answer{}, protocol.Errorf(protocol.CodeInvalidRequest, "after %v", err)
		}
		after = place{r.Collection, r.After}
	}
	body, end := r.appendRecords(render.JSON(`{"records":[`), &sight{reader: r, collection: r.Collection}, after)
	body = body.Raw("]")
	switch {
	case end.done:
	case end.shown:
		body = body.Text("next", end.at[1])
	default:
		body = body.Text("next", r.seal(end.at))
	}
	return render.OK(body.Raw("}")), nil
}

// pageEnd says where a scan stopped.
type pageEnd struct {
	// done says that nothing is left. Otherwise at is the last row looked at, and
	// shown says whether the reader was shown it.
	done, shown bool
	at          place
	items       int
}

// appendRecords adds a page of the live records in sight that come after a place.
func (r *reader) appendRecords(body render.JSON, sight *sight, after place) (render.JSON, pageEnd) {
	var record engine.Record
	var end pageEnd
	for at := range r.rows.Scan(engine.RecordKey(sight.collection, ""), engine.RecordKey(after[0], after[1]), &record) {
		if r.full(end.items, body) {
			return body, end
		}
		r.work.Spend(rowWork + int64(record.Msgsize()))
		end.at, end.shown = at, record.Live() && sight.sees(at[0], at[1], &record)
		if end.shown {
			body = r.roomy(end.items, body).Item().Record(at[0], at[1], &record, r.Origins)
			end.items++
		}
	}
	end.done = true
	return body, end
}
