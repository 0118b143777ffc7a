// Package secret reads secret files and derives keys from them.
//
// A file holds one secret a line. The first signs and all verify, so a secret
// is rotated by adding the new one last, moving it first, and removing the old
// one. A Ring is never empty, changes only from one whole valid set to another,
// and is safe for concurrent use. No error or log line contains a secret.
package secret

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"
)

// MinChars is the length of the shortest secret that a file may hold.
const MinChars = 32

const keyBytes = 32

// New returns a new secret of 256 random bits. It is in hex, which no shell,
// YAML parser or double click treats specially.
func New() string {
	var random [keyBytes]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// Ring is an ordered set of secrets.
type Ring struct {
	path    string
	current atomic.Pointer[set]
}

// set is immutable, so that a generation always goes with its secrets.
type set struct {
	secrets    []string
	generation uint64
}

// Load reads the secret file at path.
func Load(path string) (*Ring, error) {
	secrets, err := readSecrets(path)
	if err != nil {
		return nil, err
	}
	r := Of(secrets...)
	r.path = path
	return r, nil
}

// Of returns a ring that never changes. It takes secrets of any length, and
// panics if given none.
func Of(secrets ...string) *Ring {
	if len(secrets) == 0 {
		panic("secret: a ring needs at least one secret")
	}
	r := new(Ring)
	r.current.Store(&set{secrets: slices.Clone(secrets), generation: 1})
	return r
}

// Secrets returns a copy of the secrets, the signing one first.
func (r *Ring) Secrets() [][]byte {
	secrets := r.current.Load().secrets
	raw := make([][]byte, len(secrets))
	for i, s := range secrets {
		raw[i] = []byte(s)
	}
	return raw
}

// Keys derives a 32-byte key from each secret, in the same order. The keys of
// one purpose reveal nothing about the secrets or the keys of another.
func (r *Ring) Keys(purpose string) [][]byte {
	keys := r.Secrets()
	for i, s := range keys {
		key, err := hkdf.Key(sha256.New, s, nil, "synod "+purpose, keyBytes)
		if err != nil {
			panic(fmt.Sprintf("secret: derive key: %v", err))
		}
		keys[i] = key
	}
	return keys
}

// Generation starts at 1 and rises whenever the secrets or their order change.
// A caller that caches what it derives should read it before Keys or Secrets.
func (r *Ring) Generation() uint64 {
	return r.current.Load().generation
}

func readSecrets(path string) ([]string, error) {
	lines, err := ReadLines(path)
	if err != nil {
		return nil, fmt.Errorf("secret file %w", err)
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("secret file %s: holds no secret; `synod secret` prints one", path)
	}
	secrets := make([]string, len(lines))
	for i, line := range lines {
		if n := utf8.RuneCountInString(line.Text); n < MinChars {
			return nil, fmt.Errorf("secret file %s: line %d has %d characters, and a secret needs at least %d",
				path, line.Number, n, MinChars)
		}
		secrets[i] = line.Text
	}
	return secrets, nil
}
