package workload

import (
	"context"

	"github.com/synodsync/synod/jepsen-lite/history"
)

// outbox sends writes that are safe to repeat, and now and then replays an old one.
type outbox[Reply any] struct {
	*client
	sent []exchange
}

// deliver sends a write until it has a verdict, and returns the last request. It
// may give up on one that has only ever failed, which must then never appear.
func (o *outbox[Reply]) deliver(ctx context.Context, x exchange) *history.Op {
	for doubt := false; ; {
		op, _ := send[Reply](ctx, o.client, x)
		doubt = doubt || op.Outcome == history.Unknown
		if op.Outcome == history.OK {
			o.sent = append(o.sent, x)
			o.replay(ctx)
			return op
		}
		if op.Surprise || !doubt && o.oneIn(2) || !o.rest(ctx) {
			return op
		}
	}
}

// replay prefers recent writes, whose receipts are still kept.
func (o *outbox[Reply]) replay(ctx context.Context) {
	const meanAge = 6
	if age := int(o.random.ExpFloat64() * meanAge); len(o.sent) == 1 || o.oneIn(5) {
		send[Reply](ctx, o.client, o.sent[max(0, len(o.sent)-1-age)])
	}
}
