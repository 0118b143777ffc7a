package http

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

func command(x *exchange) *protocol.Problem {
	name := x.pathID("command")
	if name == protocol.PlayerSync {
		return playerSync(x)
	}
	call := &engine.Call{Command: name, Intent: parseWrite(x, intake.Intent), Known: x.knownCapabilities()}
	if key := x.idempotencyKey(); key != "" {
		call.SetKey(key, &x.grant.Caller)
	}
	return x.write(&engine.Request{Call: call})
}

// playerSync is a read, unless the clock or a deploy has changed a capability.
func playerSync(x *exchange) *protocol.Problem {
	capabilities := parse(x, intake.Sync)
	if capabilities == nil {
		capabilities = slices.Clone(x.grant.App().Capabilities())
	}
	if known := x.knownCapabilities(); known != nil {
		capabilities = slices.DeleteFunc(capabilities, func(name string) bool { return !slices.Contains(known, name) })
	}
	return x.read(&query.Query{Kind: query.KindSync, Capabilities: capabilities, Epoch: x.epoch()})
}

func getProjection(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindProjection, Name: x.pathID("capability")})
}

func listCommands(x *exchange) *protocol.Problem {
	return x.answer(func(ctx context.Context) render.Answer {
		app, problem := x.node.App(ctx)
		if problem != nil {
			return render.Problem(problem)
		}
		return render.Encode(protocol.Commands{Commands: app.Commands()})
	})
}

func getCatalog(x *exchange) *protocol.Problem {
	app, problem := x.node.App(x.r.Context())
	if problem != nil {
		return problem
	}
	catalog := app.Catalog()
	if catalog == nil {
		return protocol.Errorf(protocol.CodeNotFound, "the app has no game")
	}
	sum := sha256.Sum256(catalog)
	x.describe(render.Answer{})
	if x.unchanged(fmt.Sprintf(`"%x"`, sum[:12])) {
		return nil
	}
	return x.send(render.Answer{Status: http.StatusOK, Body: catalog})
}
