package cluster

import (
	"errors"
	"testing"

	"github.com/synodsync/synod/internal/disk"
	"github.com/synodsync/synod/internal/expect"
)

func TestOnlyANodeWithPeersIsCondemned(t *testing.T) {
	alone, together := &directory{Members: make([]member, 1)}, &directory{Members: make([]member, 3)}
	for name, test := range map[string]struct {
		self *identity
		want bool
	}{
		"founded alone":                {&identity{Genesis: alone}, false},
		"founded alone, and has grown": {&identity{Genesis: alone, Seeds: []string{"b:1"}}, true},
		"has only just founded":        {&identity{Genesis: together}, true},
		"has only just joined":         {&identity{}, true},
		"cannot read its own identity": {nil, true},
	} {
		err := condemn(&Config{DataDir: t.TempDir(), Join: []string{"a:1"}}, test.self, disk.ErrCorrupt)
		expect.Equal(t, name, errors.Is(err, ErrCondemned), test.want)
	}
}
