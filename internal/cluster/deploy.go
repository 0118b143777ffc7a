package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// nodePatience is how long a deploy waits for a node that gossip thinks alive.
const nodePatience = time.Second

// Deploy checks an app, and answers once every shard runs it.
func (n *Node) Deploy(ctx context.Context, files map[string]string) render.Answer {
	if _, problem := n.awaitServing(ctx); problem != nil {
		return render.Problem(problem)
	}
	compiled, err := app.Compile(files)
	if err != nil {
		return n.answerFor(err, false)
	}
	deployment := &fsm.Deployment{Files: fsm.Files(compiled.Files())}
	answer := n.amendDirectory(ctx, &amendment{Deploy: deployment})
	var deployed protocol.App
	if decode(answer, &deployed) != nil {
		return answer
	}
	deployment.Version = deployed.Version

	var calls sync.WaitGroup
	var behind atomic.Int64
	for _, g := range n.shards {
		calls.Go(func() {
			if !n.deployTo(ctx, g, deployment) {
				behind.Add(1)
			}
		})
	}
	// A node with the old app cannot get a request past a shard, but could still
	// turn away one that the new app allows.
	informing, cancel := context.WithTimeout(ctx, nodePatience)
	defer cancel()
	for _, node := range append(n.gossip.others(), n.gossip.contact(n.id())) {
		calls.Go(func() {
			_, _, _ = n.forward(informing, node.ID, &errand{Task: taskAwaitApp, Version: deployment.Version}, nil)
		})
	}
	calls.Wait()
	if behind.Load() > 0 {
		return render.Problem(protocol.Errorf(protocol.CodeOutcomeUnknown,
			"version %d is stored, but %d shards have no leader to take it; they will when they have one", deployment.Version, behind.Load()))
	}
	return render.Encode(protocol.App{Version: deployment.Version, Files: compiled.Files()})
}

// deployTo reports whether the shard now runs this version or a later one.
func (n *Node) deployTo(ctx context.Context, g *group, deployment *fsm.Deployment) bool {
	if l := g.local.Load(); l != nil && l.spaces.Running().App.Version >= deployment.Version {
		return true
	}
	payload, err := (&fsm.Command{Deploy: deployment}).MarshalMsg(nil)
	t := trip{node: n, group: g, repeatable: true}
	var answer render.Answer
	if err == nil {
		answer, err = t.toLeader(ctx, &errand{Task: taskPropose, Group: g.id, Payload: payload})
	}
	return err == nil && !answer.Failed()
}

// Deployed answers with the app that was deployed last.
func (n *Node) Deployed(ctx context.Context) render.Answer {
	if _, problem := n.awaitServing(ctx); problem != nil {
		return render.Problem(problem)
	}
	for n.directory.local.Load().replica.Barrier(ctx) != nil {
		if !pause(ctx, retryDelay, nil) {
			return n.answerFor(ctx.Err(), false)
		}
	}
	deployment := &n.known.Load().App
	return render.Encode(protocol.App{Version: deployment.Version, Files: deployment.Texts()})
}

// App returns the app as this node knows it, with no need of a quorum.
func (n *Node) App(ctx context.Context) (*app.App, *protocol.Problem) {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return nil, problem
	}
	return known.rules, nil
}
