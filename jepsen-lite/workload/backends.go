package workload

import (
	"context"
	"fmt"
	"net/http"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

const codeInsufficientFunds protocol.Code = "insufficient_funds"

func (x exchange) withKey(key string) exchange {
	x.request.Header = http.Header{protocol.HeaderIdempotencyKey: {key}}
	x.refusals = append(x.refusals, protocol.CodeReceiptPruned)
	return x
}

// putRecords makes plain writes. It sends one without a key only once.
func (c *client) putRecords(ctx context.Context) {
	keyed := outbox[protocol.Result]{client: c}
	for c.next(ctx) {
		w := history.Write{ID: c.newID(), Entity: c.entity(8)}
		x := exchange{
			op:      history.Op{Kind: history.Put, Space: c.plain, Writes: []history.Write{w}},
			request: testcluster.Request{Method: http.MethodPut, Path: recordPath(c.plain, w.Entity), Body: encode(fields(w.ID))},
		}
		if c.writes%2 == 1 {
			keyed.deliver(ctx, x.withKey(w.ID))
		} else {
			send[protocol.Result](ctx, c, x)
		}
	}
}

// play earns and spends from a wallet that all players share, and that is often
// too empty. No amount is used twice, so an intent names its write.
func (c *client) play(ctx context.Context) {
	keyed := outbox[protocol.Envelope]{client: c}
	for c.next(ctx) {
		switch n, choice := c.amount.Add(1), c.random.IntN(9); {
		case choice < 3:
			x := c.command("player/grant", `{"grant":{"currencies":{"gold":%d}}}`, n, history.Write{Gold: n})
			keyed.deliver(ctx, x.withKey(c.newID()))
		case choice < 5:
			x := c.command("shop/purchase", `{"offer":"token","quantity":%d}`, n, history.Write{Gold: -n, Tokens: n})
			keyed.deliver(ctx, x.withKey(c.newID()))
		case choice < 7:
			send[protocol.Envelope](ctx, c, c.command("tips/give", `{"amount":%d}`, n, history.Write{Gold: -n}))
		default:
			send[protocol.Envelope](ctx, c, exchange{op: history.Op{Kind: history.Sync, Space: c.players}, request: playerSync(c.players)})
		}
	}
}

func (c *client) command(name, format string, amount int64, w history.Write) exchange {
	intent := fmt.Sprintf(format, amount)
	w.ID = history.CommandID(name, intent)
	return exchange{
		op:       history.Op{Kind: history.Command, Space: c.players, Writes: []history.Write{w}},
		request:  testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(c.players, "commands") + "/" + name, Body: intent},
		refusals: []protocol.Code{codeInsufficientFunds},
	}
}

func playerSync(space string) testcluster.Request {
	return testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(space, "commands") + "/" + protocol.PlayerSync, Body: "{}"}
}
