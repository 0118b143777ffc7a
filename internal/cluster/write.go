package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

// Write commits a request in the grant's space. The context needs a deadline.
func (n *Node) Write(ctx context.Context, g *Grant, request *engine.Request) render.Answer {
	t := trip{node: n, group: n.shardOf(g.Space), repeatable: request.Repeatable()}
	for {
		request.Space, request.Caller = g.Space, g.Caller
		answer, err := t.propose(ctx, g.known, request)
		if errors.Is(err, fsm.ErrOtherApp) {
			if err = n.awaitSameApp(ctx, g); err == nil {
				continue
			}
		}
		return t.finish(answer, err)
	}
}

func (t *trip) propose(ctx context.Context, known *knowledge, request *engine.Request) (render.Answer, error) {
	if request.Push != nil && known.rules.ClusterIDs() {
		if err := t.node.claimIDs(ctx, known, request); err != nil {
			return render.Answer{}, err
		}
	}
	command := fsm.Command{App: known.App.Version, Request: request}
	payload, err := command.MarshalMsg(nil)
	if err != nil {
		return render.Answer{}, err
	}
	// Pruning and erasing make room, and a sync is part of a read.
	urgent := request.Erase || request.PruneThrough > 0 || request.Sync != nil
	answer, err := t.toLeader(ctx, &errand{Task: taskPropose, Group: t.group.id, Space: request.Space, Payload: payload, Urgent: urgent})
	t.group.noteRefusal(request.Space, err)
	return answer, err
}

// claimIDs claims a push's ids across the cluster, and marks those that another
// space holds. A claim of unknown outcome leaves the push itself unsent.
func (n *Node) claimIDs(ctx context.Context, known *knowledge, request *engine.Request) (err error) {
	bySpace := map[string][]*engine.Item{}
	for i := range request.Push.Items {
		if item := &request.Push.Items[i]; item.Fault == "" {
			space := engine.ClaimSpace(item.Mutation.ID)
			bySpace[space] = append(bySpace[space], item)
		}
	}
	var claims sync.WaitGroup
	var once sync.Once
	for space, items := range bySpace {
		claims.Go(func() {
			if failure := n.claim(ctx, known, space, request.Space, items); failure != nil {
				once.Do(func() { err = failure })
			}
		})
	}
	claims.Wait()
	return err
}

func (n *Node) claim(ctx context.Context, known *knowledge, claimSpace, owner string, items []*engine.Item) error {
	claim := &engine.Claim{Space: owner}
	for _, item := range items {
		claim.IDs = append(claim.IDs, item.Mutation.ID)
	}
	t := trip{node: n, group: n.shardOf(claimSpace), repeatable: true}
	answer, err := t.propose(ctx, known, &engine.Request{Space: claimSpace, Claim: claim})
	var foreign []string
	if err == nil {
		err = decode(answer, &foreign)
	}
	for _, item := range items {
		item.Foreign = slices.Contains(foreign, item.Mutation.ID)
	}
	return err
}

// Prune prunes a space's commits up to through, a step at a time. If the context
// ends first, the answer says how far it got.
func (n *Node) Prune(ctx context.Context, g *Grant, through int64) render.Answer {
	request := &engine.Request{PruneThrough: through}
	for progressed := false; ; progressed = true {
		answer := n.Write(ctx, g, request)
		var history protocol.History
		switch err := decode(answer, &history); {
		case err != nil && progressed:
			return render.Problem(protocol.Errorf(protocol.CodeOutcomeUnknown, "the space is pruned in part; send the request again to go on"))
		case err != nil || history.Pruned >= min(through, history.Commit):
			return answer
		}
		// Commits made meanwhile, or in a new epoch, were not asked for.
		through = min(through, history.Commit)
		request = &engine.Request{PruneThrough: through, Epoch: &history.Epoch}
	}
}
