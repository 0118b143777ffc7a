package render

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// Reply turns the engine's reply to a request into an answer.
func Reply(request *engine.Request, reply *engine.Reply) Answer {
	answer := replyBody(request, reply)
	answer.Epoch = reply.Epoch
	return answer
}

func replyBody(request *engine.Request, reply *engine.Reply) Answer {
	switch {
	case reply.Problem != nil:
		return Problem(reply.Problem)
	case request.Push != nil:
		const usualResultBytes = 192
		body := make(JSON, 0, usualResultBytes*len(reply.Verdicts)).Raw(`{"results":[`)
		for _, verdict := range reply.Verdicts {
			body = body.Item().Verdict(verdict)
		}
		return OK(body.Raw("]}"))
	case request.Write != nil:
		return written(engine.Verdict{ID: reply.Envelope.ID, Result: &reply.Envelope.Result, Replayed: reply.Replayed})
	case request.Call != nil:
		return commanded(reply.Envelope, reply.Replayed, request.Call.Known)
	case request.Sync != nil:
		return Synced(reply.Envelope.Projections)
	case request.Claim != nil:
		return Encode(reply.Foreign)
	default:
		return Encode(protocol.History{Epoch: reply.Epoch, Commit: reply.Space.Commit, Pruned: reply.Space.Pruned})
	}
}

// written answers a plain write, whose refusal is an error.
func written(verdict engine.Verdict) Answer {
	result := verdict.Result
	if !result.Refused() {
		answer := OK(JSON(nil).Verdict(verdict))
		answer.Version = result.Version
		return answer
	}
	return Problem(refusal(result, verdict.Replayed))
}

func refusal(result *engine.Result, replayed bool) *protocol.Problem {
	problem := protocol.Errorf(result.Reason, "%s", result.Message)
	problem.Replayed = replayed
	problem.Precondition = (*protocol.Precondition)(result.Precondition)
	for _, violation := range result.Violations {
		problem.Violations = append(problem.Violations, protocol.Violation(violation))
	}
	return problem
}
