package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/google/uuid"
)

// draw returns the request's next random bytes, which are the same on every
// replica. They depend on the entry's seed, and on nothing that a client sends.
func (r *run) draw() [sha256.Size]byte {
	r.draws++
	input := append(make([]byte, 0, 24), r.env.Seed[:]...)
	input = binary.BigEndian.AppendUint32(input, r.env.Ordinal)
	return sha256.Sum256(binary.BigEndian.AppendUint32(input, r.draws))
}

// below returns an evenly drawn integer from 0 up to but not including n.
func (r *run) below(n uint64) uint64 {
	for {
		random := r.draw()
		if x := binary.BigEndian.Uint64(random[:]); x < math.MaxUint64-math.MaxUint64%n {
			return x % n
		}
	}
}

// newID returns a UUIDv7.
func (r *run) newID() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(r.now)<<16)
	random := r.draw()
	copy(id[6:], random[:])
	id[6] = id[6]&0x0f | 0x70
	id[8] = id[8]&0x3f | 0x80
	return id.String()
}
