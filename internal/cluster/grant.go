package cluster

import (
	"context"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

// Grant is a token's leave to use a space, under one version of the app. A shard
// that runs another version refuses it, and the token is judged again.
type Grant struct {
	Space  string
	Caller engine.Caller
	token  *auth.Identity
	known  *knowledge
}

// App is the app under which the grant was made.
func (g *Grant) App() *app.App { return g.known.rules }

// Authorize decides whether a token may use a space.
func (n *Node) Authorize(ctx context.Context, token *auth.Identity, space string) (*Grant, *protocol.Problem) {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return nil, problem
	}
	g := &Grant{Space: space, token: token}
	return g, g.judge(known)
}

func (g *Grant) judge(known *knowledge) *protocol.Problem {
	token := g.token
	g.known = known
	g.Caller = known.rules.Caller(app.Token{Actor: token.Actor, Integration: token.Integration, Admin: token.Admin, Roles: token.Roles, Claims: token.Claims})
	if known.App.Closed {
		return closedProblem()
	}
	if token.Admin {
		return nil
	}
	if token.Spaces != nil && !token.MayUse(g.Space) {
		return protocol.Errorf(protocol.CodeForbidden, "the token's spaces claim does not open space %q", g.Space)
	}
	switch allowed, ruled := known.rules.Access(&g.Caller, g.Space); {
	case !ruled && token.Spaces == nil:
		return protocol.Errorf(protocol.CodeForbidden, "the token has no spaces claim and the app has no access rule, so no space is open")
	case ruled && !allowed:
		return protocol.Errorf(protocol.CodeForbidden, "the app's access rule does not open space %q to this token", g.Space)
	}
	return nil
}

// renew judges the token again, if the node knows a newer directory.
func (n *Node) renew(g *Grant) error {
	if known := n.known.Load(); known != g.known {
		if problem := g.judge(known); problem != nil {
			return problem
		}
	}
	return nil
}

// awaitSameApp gives this node or the shard a moment to catch up with the other.
func (n *Node) awaitSameApp(ctx context.Context, g *Grant) error {
	if !wait.Unless(ctx, retryDelay, g.known.superseded) {
		return shard.ErrTimedOut
	}
	return n.renew(g)
}
