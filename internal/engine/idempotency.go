package engine

import "github.com/synodsync/synod/protocol"

// replay answers a request whose key has been used before.
func (r *run) replay(key string, fingerprint Fingerprint) (reply Reply, known bool) {
	marker := get[Marker](r.state, named(TableMarker, key))
	if marker == nil {
		return Reply{}, false
	}
	if marker.Fingerprint != fingerprint {
		return Reply{Problem: protocol.Errorf(protocol.CodeIdentityReused, "key %q was used for another request", key)}, true
	}
	envelope := get[Envelope](r.state, numbered(TableEnvelope, marker.Number))
	if envelope == nil {
		problem := protocol.Errorf(protocol.CodeReceiptPruned, "key %q has been used, and its reply is no longer kept", key)
		problem.Succeeded = new(marker.Succeeded)
		return Reply{Problem: problem}, true
	}
	return Reply{Envelope: envelope, Replayed: true}, true
}

// remember marks a key as used, with the reply to repeat if there is one.
func (r *run) remember(key string, fingerprint Fingerprint, succeeded bool, envelope *Envelope) {
	space := &r.space
	if space.Marker == space.MarkersPruned {
		space.OldestMarkerTime = r.now
	}
	if space.Marker == space.EnvelopesPruned {
		space.OldestEnvelopeTime = r.now
	}
	space.Marker++
	r.state.Put(named(TableMarker, key), &Marker{Number: space.Marker, Fingerprint: fingerprint, Succeeded: succeeded})
	r.state.Put(numbered(TableMarkerAge, space.Marker), &MarkerAge{Key: key, Time: r.now})
	if envelope == nil {
		space.EnvelopesPruned = space.Marker
		return
	}
	r.state.Put(numbered(TableEnvelope, space.Marker), envelope)
}

func (r *run) pruneEnvelope() {
	r.space.EnvelopesPruned++
	r.state.Delete(numbered(TableEnvelope, r.space.EnvelopesPruned))
	r.space.OldestEnvelopeTime = r.markerAge(r.space.EnvelopesPruned + 1).Time
}

func (r *run) pruneMarker() {
	r.space.MarkersPruned++
	number := r.space.MarkersPruned
	key := named(TableMarker, r.markerAge(number).Key)
	// A claim that was renewed has a later number, and stays.
	if marker := get[Marker](r.state, key); marker != nil && marker.Number == number {
		r.state.Delete(key)
	}
	r.state.Delete(numbered(TableMarkerAge, number))
	r.space.OldestMarkerTime = r.markerAge(number + 1).Time
}

func (r *run) markerAge(number int64) MarkerAge {
	if number > r.space.Marker {
		return MarkerAge{}
	}
	return *get[MarkerAge](r.state, numbered(TableMarkerAge, number))
}
