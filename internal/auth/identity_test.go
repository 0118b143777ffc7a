package auth

import "testing"

func TestMayUse(t *testing.T) {
	for _, c := range []struct {
		id    Identity
		space string
		want  bool
	}{
		{Identity{}, "a", false},
		{Identity{Admin: true}, "a", true},
		{Identity{May: []string{PartBackup}}, "a", false},
		{Identity{Spaces: []string{}}, "a", false},
		{Identity{Spaces: []string{""}}, "a", false},
		{Identity{Spaces: []string{"b", "a"}}, "a", true},
		{Identity{Spaces: []string{"a"}}, "ab", false},
		{Identity{Spaces: []string{"a"}}, "A", false},
		{Identity{Spaces: []string{"a"}}, "*", false},
		{Identity{Spaces: []string{"*"}}, "a", true},
		{Identity{Spaces: []string{"team/*"}}, "team/a", true},
		{Identity{Spaces: []string{"team/*"}}, "team", false},
		{Identity{Spaces: []string{"a*c"}}, "abc", false},
	} {
		if got := c.id.MayUse(c.space); got != c.want {
			t.Errorf("%+v may use %q: got %v", c.id, c.space, got)
		}
	}
}

func TestCan(t *testing.T) {
	for _, c := range []struct {
		id   Identity
		want bool
	}{
		{Identity{}, false},
		{Identity{Admin: true}, true},
		{Identity{Roles: []string{"admin", PartStatus}}, false},
		{Identity{May: []string{PartBackup, PartDeploy}}, false},
		{Identity{May: []string{PartBackup, PartStatus}}, true},
	} {
		if got := c.id.Can(PartStatus); got != c.want {
			t.Errorf("%+v: got %v", c.id, got)
		}
	}
}
