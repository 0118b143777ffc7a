package query

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// place is the collection, entity and field at which a page ended. A bounded
// scan may end at a record that its reader may not know of. That place is
// sealed, or paging would list the ids of hidden records.
type place = [3]string

const (
	sealedPrefix = "~"
	// sealedBytes fits the longest place, so the length of a seal says nothing.
	sealedBytes = len(place{}) * (protocol.MaxIDBytes + 1)
	// padding is never part of a name, since names are UTF-8.
	padding = "\xff"
)

func joinPlace(at place) []byte { return []byte(strings.Join(at[:], "\x00")) }

func splitPlace(joined []byte) (at place, ok bool) {
	parts := strings.Split(string(joined), "\x00")
	copy(at[:], parts)
	return at, len(parts) == len(at)
}

func (r *reader) formatPlace(end pageEnd) string {
	if !end.shown {
		return r.seal(end.at)
	}
	return base64.RawURLEncoding.EncodeToString(joinPlace(end.at))
}

// parsePlace reverses formatPlace, and takes "" for the start.
func (r *reader) parsePlace(text string) (at place, ok bool) {
	if text == "" {
		return at, true
	}
	if strings.HasPrefix(text, sealedPrefix) {
		return r.unseal(text)
	}
	joined, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return at, false
	}
	return splitPlace(joined)
}

func (r *reader) sealer() cipher.AEAD {
	block, err := aes.NewCipher(r.running.SealKey)
	if err != nil {
		panic(err)
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err)
	}
	return sealer
}

func (r *reader) seal(at place) string {
	padded := bytes.Repeat([]byte(padding), sealedBytes)
	copy(padded, joinPlace(at))
	return sealedPrefix + base64.RawURLEncoding.EncodeToString(r.sealer().Seal(nil, nil, padded, []byte(r.Space)))
}

func (r *reader) unseal(text string) (at place, ok bool) {
	text, ok = strings.CutPrefix(text, sealedPrefix)
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if !ok || err != nil {
		return at, false
	}
	padded, err := r.sealer().Open(nil, nil, sealed, []byte(r.Space))
	if err != nil {
		return at, false
	}
	joined, _, _ := bytes.Cut(padded, []byte(padding))
	return splitPlace(joined)
}
