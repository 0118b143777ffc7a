package client

import (
	"context"
	"net/http"
	"slices"

	"github.com/synodsync/synod/protocol"
)

// refusesPush reports whether the same push would be refused again.
func refusesPush(problem *protocol.Problem) bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusInternalServerError}, problem.Status)
}

// split halves a push that was refused whole, until the culprit stands alone.
func (s *Space) split(ctx context.Context, batch []*entry, problem *protocol.Problem) error {
	if s.pushLimit = max(len(batch)/2, 1); len(batch) > 1 {
		return nil
	}
	// The refusal says nothing of an earlier attempt, whose reply may have been lost.
	e := batch[0]
	earlier, found, err := s.ownResult(ctx, e.ID)
	if err != nil {
		return err
	}
	if err := s.hearAcknowledgement(ctx); err != nil {
		return err
	}
	return s.apply(func() {
		to := stageUnknown
		if e.Sequence > s.meta.Acknowledged {
			to = stageFailed
			s.unnumber()
		}
		if found {
			s.conclude(e, earlier)
			s.retireFed()
		} else {
			s.fail(e, to, problem.Code, problem.Detail)
		}
	})
}

// takeRefusal ends a write whose result used up no sequence.
func (s *Space) takeRefusal(ctx context.Context, e *entry, result protocol.Result) error {
	// A store from a backup may hold a write that was later sent under another sequence.
	if result.Reason == protocol.CodeIdentityReused {
		earlier, found, err := s.ownResult(ctx, e.ID)
		if err != nil {
			return err
		}
		if found {
			result = earlier
		}
	}
	return s.apply(func() {
		s.unnumber()
		s.conclude(e, result)
		s.retireFed()
	})
}

// ownResult returns the result in a write's receipt, if the server has one from this replica.
func (s *Space) ownResult(ctx context.Context, id string) (result protocol.Result, found bool, err error) {
	var receipt protocol.Receipt
	_, err = s.get(ctx, spacePath(s.name, "receipts", id), &receipt)
	if problemIn(err).Status == http.StatusNotFound {
		return result, false, nil
	}
	return receipt.Result, err == nil && receipt.Mutation.Replica == s.meta.Replica, err
}
