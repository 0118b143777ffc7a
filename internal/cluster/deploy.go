package cluster

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// nodePatience is how long a deploy waits for a node that gossip thinks alive.
const nodePatience = 4 * time.Second

// Deploy checks an app, and answers once every shard runs it.
func (n *Node) Deploy(ctx context.Context, files map[string]string) render.Answer {
	if _, problem := n.awaitServing(ctx); problem != nil {
		return render.Problem(problem)
	}
	var deployed protocol.App
	compiled, err := app.CompileNew(files)
	if err == nil {
		err = decode(n.amendDirectory(ctx, &amendment{Deploy: &fsm.Deployment{Files: fsm.Files(compiled.Files())}}), &deployed)
	}
	if err == nil {
		err = n.spread(ctx, deployed.Version)
	}
	if err != nil {
		return n.answerFor(err, false)
	}
	return render.Encode(protocol.App{Version: deployed.Version, Files: compiled.Files()})
}

func (d *directory) deploy(deployment *fsm.Deployment) *protocol.Problem {
	if d.App.Closed {
		return closedProblem()
	}
	if !slices.Equal(deployment.Files, d.App.Files) {
		d.App.Version, d.App.Files = d.App.Version+1, deployment.Files
	}
	return nil
}

// spread returns once every shard runs a version that the directory has committed.
func (n *Node) spread(ctx context.Context, version int64) error {
	var calls sync.WaitGroup
	var done atomic.Int64
	if known, err := n.awaitApp(ctx, version); err == nil {
		for _, g := range n.shards {
			calls.Go(func() {
				if n.deployTo(ctx, g, &known.App) {
					done.Add(1)
				}
			})
		}
	}
	// A node with the old app cannot get a request past a shard, but could still
	// turn away one that the new app allows.
	informing, cancel := context.WithTimeout(ctx, nodePatience)
	defer cancel()
	for _, node := range n.gossip.others() {
		calls.Go(func() { _, _, _ = n.forward(informing, node.ID, &errand{Task: taskAwaitApp, Version: version}, nil) })
	}
	calls.Wait()
	if behind := int64(len(n.shards)) - done.Load(); behind > 0 {
		return protocol.Errorf(protocol.CodeOutcomeUnknown,
			"version %d is stored, but %d shards have no leader to take it; they will when they have one", version, behind)
	}
	return nil
}

func (n *Node) awaitApp(ctx context.Context, version int64) (*knowledge, error) {
	return n.awaitKnowledge(ctx, func(d *directory) bool { return d.App.Version >= version })
}

// deployTo reports whether the shard now runs this version or a later one.
func (n *Node) deployTo(ctx context.Context, g *group, deployment *fsm.Deployment) bool {
	if l := g.local.Load(); l != nil && l.spaces.Running().App.Version >= deployment.Version {
		return true
	}
	return n.command(ctx, g, &fsm.Command{Deploy: deployment}) == nil
}

// command commits a deployment or a load. Both are safe to repeat.
func (n *Node) command(ctx context.Context, g *group, command *fsm.Command) error {
	payload, err := command.MarshalMsg(nil)
	if err != nil {
		return err
	}
	t := trip{node: n, group: g, repeatable: true}
	answer, err := t.toLeader(ctx, &errand{Task: taskPropose, Group: g.id, Payload: payload, Urgent: command.Deploy != nil})
	if err == nil && answer.Failed() {
		return decode(answer, nil)
	}
	return err
}

// Deployed answers with the app that was deployed last.
func (n *Node) Deployed(ctx context.Context) render.Answer {
	known, problem := n.awaitServing(ctx)
	if problem == nil {
		known, problem = n.latestKnowledge(ctx)
	}
	if problem != nil {
		return render.Problem(problem)
	}
	return render.Encode(protocol.App{Version: known.App.Version, Files: known.App.Texts()})
}

// App returns the app as this node knows it, with no need of a quorum.
func (n *Node) App(ctx context.Context) (*app.App, *protocol.Problem) {
	known, problem := n.awaitServing(ctx)
	if problem != nil {
		return nil, problem
	}
	return known.rules, nil
}
