package shard

import (
	"fmt"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/expect"
)

// fill adds proposals of one size until the queue refuses, and returns how many it took.
func fill(q *queue, share func(int) string, size int) (added int) {
	command := make([]byte, size)
	for q.add(&proposal{share: share(added), command: command}) == nil {
		added++
	}
	return added
}

func oneSpace(int) string     { return "busy" }
func manySpaces(i int) string { return fmt.Sprint(i) }

func TestOneSpaceCannotFillTheQueue(t *testing.T) {
	t.Parallel()
	const size, counted = 1<<20 - proposalBytes, 1 << 20
	var q queue
	expect.Equal(t, "taken from one space", fill(&q, oneSpace, size), shareOf(maxQueueBytes)/counted)
	expect.Equal(t, "taken from others then", fill(&q, manySpaces, size), (maxQueueBytes-shareOf(maxQueueBytes))/counted)
	q.take()
	expect.Equal(t, "taken once an entry has left", fill(&q, oneSpace, size), 1)
	for len(q.take()) > 0 {
		continue
	}
	expect.Equal(t, "bytes and shares left", []int{q.bytes, len(q.shares)}, []int{0, 0})
}

func TestSmallProposalsAreBoundedToo(t *testing.T) {
	t.Parallel()
	var q queue
	expect.Equal(t, "proposals taken", fill(&q, manySpaces, 0), maxQueueBytes/proposalBytes)
	expect.Equal(t, "commands in an entry", len(q.take()), maxEntryCommands)
}

func TestAnEntryIsBoundedInBytesAndKeepsTheOrder(t *testing.T) {
	t.Parallel()
	var q queue
	fill(&q, manySpaces, maxEntryBytes/2)
	var shares []string
	for _, p := range append(q.take(), q.take()...) {
		shares = append(shares, p.share)
	}
	expect.Equal(t, "two entries", shares, []string{"0", "1", "2", "3"})
}

// Only a proposal that was withdrawn may be reported as not applied.
func TestAProposalInAnEntryCannotBeWithdrawn(t *testing.T) {
	t.Parallel()
	var q queue
	withdrawn, taken := new(proposal), new(proposal)
	expect.Must(t, q.add(withdrawn), q.add(taken))
	expect.Equal(t, "withdrawing one that waits", q.withdraw(withdrawn), true)
	expect.Equal(t, "commands in the entry", len(q.take()), 1)
	expect.Equal(t, "withdrawing one that was taken", q.withdraw(taken), false)
	expect.Equal(t, "bytes left", q.size(), 0)
}

func TestOneProposalMayBeLargerThanAShare(t *testing.T) {
	t.Parallel()
	var q queue
	expect.Equal(t, "taken", fill(&q, oneSpace, shareOf(maxQueueBytes)+1), 1)
}

func TestASlowShardLetsLessWait(t *testing.T) {
	t.Parallel()
	const size, counted = 1<<20 - proposalBytes, 1 << 20
	var q queue
	expect.Must(t, q.add(&proposal{command: make([]byte, size)}), q.add(new(proposal)))
	q.take()
	q.pace(maxBacklog / 16)
	q.waiting[0].since = time.Now().Add(-maxBacklog)
	expect.Equal(t, "taken from one space", fill(&q, oneSpace, size), shareOf(16*counted)/counted)
	expect.Equal(t, "its refusal", q.add(&proposal{share: oneSpace(0)}).Error(), ErrShareFull.Error())
	expect.Equal(t, "taken from others then", fill(&q, manySpaces, size), 9)
	expect.Equal(t, "their refusal", q.add(&proposal{share: "new", command: make([]byte, size)}).Error(), ErrOverloaded.Error())
	for len(q.take()) > 0 {
		q.pace(time.Minute)
	}
	expect.Equal(t, "taken once it has caught up", fill(&q, manySpaces, size), maxQueueBytes/counted)
}
