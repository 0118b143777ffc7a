package cluster

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/internal/shard"
	"github.com/synodsync/synod/protocol"
)

func (n *Node) answerFor(err error, uncertain bool) render.Answer {
	return render.Problem(n.problemFor(err, uncertain))
}

// problemFor is the one place where the errors of a request get their codes.
func (n *Node) problemFor(err error, uncertain bool) *protocol.Problem {
	problem, known := errors.AsType[*protocol.Problem](err)
	switch {
	case uncertain:
		problem = protocol.Errorf(protocol.CodeOutcomeUnknown,
			"the request reached the shard's leader, but no majority confirmed it in time; it may or may not be applied")
	case known:
	case errors.Is(err, shard.ErrOverloaded):
		problem = protocol.Errorf(protocol.CodeOverloaded, "too many requests are waiting for this space or its shard; nothing was applied")
	case errors.Is(err, shard.ErrDiskFull):
		problem = protocol.Errorf(protocol.CodeDiskFull, "the disks of this space's shard are nearly full; nothing was applied")
	case errors.Is(err, shard.ErrTimedOut), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		problem = protocol.Errorf(protocol.CodeUnavailable, "this node reached no leader with a majority in time; nothing was applied")
	default:
		n.config.Log.Error("a request failed", "error", err)
		problem = protocol.Errorf(protocol.CodeInternal, "the request failed and was undone; the node's log says why")
	}
	return problem
}

func closedProblem() *protocol.Problem {
	return protocol.Errorf(protocol.CodeUnavailable, "the cluster serves nothing until a restore has been run to its end")
}

// decode reads an answer that this node is to act on. One that failed is
// returned as its problem.
func decode(answer render.Answer, into any) error {
	if !answer.Failed() {
		return json.Unmarshal(answer.Body, into)
	}
	problem := new(protocol.Problem)
	if err := json.Unmarshal(answer.Body, problem); err != nil {
		return err
	}
	return problem
}
