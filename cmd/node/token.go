package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/units"
)

// tokenCommand never splits a space or a role at a comma, since a name may
// contain one, and its halves would open other spaces.
type tokenCommand struct {
	SecretFile  string         `required:"" placeholder:"FILE" help:"The cluster's secret file."`
	Actor       string         `required:"" placeholder:"NAME" help:"Who the token speaks for."`
	Space       []string       `sep:"none" placeholder:"NAME" help:"A space it may use, or a prefix ending in *. Repeat for more."`
	Role        []string       `sep:"none" placeholder:"NAME" help:"A role it has. Repeat for more."`
	Integration string         `placeholder:"NAME" help:"The app or service that acts."`
	Admin       bool           `help:"Open all spaces, all roles and the admin API."`
	May         []string       `placeholder:"PART" help:"Parts of the admin API to open: backup, deploy, status."`
	TTL         units.Duration `default:"24h" help:"How long it is valid, such as 90s, 12h or 30d."`
}

func (c *tokenCommand) Run(streams *console) error {
	if time.Duration(c.TTL) < time.Second {
		return errors.New("--ttl must be at least 1s")
	}
	ring, err := secret.Load(c.SecretFile)
	if err != nil {
		return err
	}
	token, err := auth.Sign(ring, auth.Identity{
		Actor:       c.Actor,
		Integration: c.Integration,
		Spaces:      c.Space,
		Roles:       c.Role,
		Admin:       c.Admin,
		May:         c.May,
		Expires:     time.Now().Add(time.Duration(c.TTL)),
	})
	if err != nil {
		return err
	}
	if !c.Admin && len(c.Space) == 0 && len(c.May) == 0 {
		fmt.Fprintln(streams.err, "note: this token opens only what the app's access rule allows; --space names spaces for it")
	}
	_, err = fmt.Fprintln(streams.out, token)
	return err
}
