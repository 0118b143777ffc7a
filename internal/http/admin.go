package http

import (
	"context"
	"strconv"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

func prune(x *exchange) *protocol.Problem {
	through := parse(x, intake.Prune)
	return x.answer(func(ctx context.Context) render.Answer { return x.node.Prune(ctx, x.grant, through) })
}

func erase(x *exchange) *protocol.Problem {
	return x.write(&engine.Request{Erase: true})
}

func getSpace(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindSummary, After: x.paramID("after"), Limit: x.limit()})
}

func listSpaces(x *exchange) *protocol.Problem {
	prefix, after, limit := x.param("prefix"), x.param("after"), x.limit()
	return x.answer(func(ctx context.Context) render.Answer { return x.node.Spaces(ctx, prefix, after, limit) })
}

func getApp(x *exchange) *protocol.Problem { return x.answer(x.node.Deployed) }

func putApp(x *exchange) *protocol.Problem {
	files := parse(x, intake.App)
	return x.answer(func(ctx context.Context) render.Answer { return x.node.Deploy(ctx, files) })
}

func getCluster(x *exchange) *protocol.Problem { return x.answer(x.node.Status) }

func getActivity(x *exchange) *protocol.Problem { return x.answer(x.node.Activity) }

func locateSpace(x *exchange) *protocol.Problem {
	space := x.pathID("space")
	return x.answer(func(ctx context.Context) render.Answer { return x.node.Locate(ctx, space) })
}

func verifyShard(x *exchange) *protocol.Problem {
	id, err := strconv.Atoi(x.pathID("shard"))
	if err != nil {
		return protocol.Errorf(protocol.CodeInvalidRequest, "the shard in the path must be a number")
	}
	return x.send(x.node.Verify(x.transfer(), id))
}

func drainNode(x *exchange) *protocol.Problem {
	name := x.pathID("node")
	return x.answer(func(ctx context.Context) render.Answer { return x.node.Drain(ctx, name) })
}
