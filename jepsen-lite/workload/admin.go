package workload

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"net/http"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

var (
	//go:embed app/app.yaml
	manifest string
	//go:embed app/catalog.yaml
	catalog string
	//go:embed app/tips.star
	script string
)

// appFiles returns an edition of the app. All behave alike, but each is a new
// version, which shards switch to while requests are under way.
func appFiles(edition int) map[string]string {
	return map[string]string{"app.yaml": fmt.Sprintf("%s# edition %d\n", manifest, edition), "catalog.yaml": catalog, "tips.star": script}
}

// administer deploys, prunes and writes in bulk, at a fraction of the others' pace.
func (c *client) administer(ctx context.Context) {
	const keptCommits = 12
	c.api = c.Admin
	for round := 0; c.next(ctx); round++ {
		// It starts out patient, since the run waits for each kind of request to succeed.
		if c.Recorder.Successes(history.Bulk) > 0 && c.Recorder.Successes(history.Deploy) > 0 {
			c.patience = 2 * hasty
		}
		switch round % 8 {
		case 0:
			send[protocol.App](ctx, c, exchange{
				op:      history.Op{Kind: history.Deploy},
				request: testcluster.Request{Method: http.MethodPut, Path: "/v1/app", Body: map[string]any{"files": appFiles(round + 1)}},
			})
		case 2, 6:
			body := fmt.Sprintf(`{"through":%d}`, max(1, c.counted.Load()-c.random.Int64N(keptCommits)))
			send[protocol.History](ctx, c, exchange{
				op:      history.Op{Kind: history.Prune, Space: c.counters},
				request: testcluster.Request{Method: http.MethodPost, Path: testcluster.SpacePath(c.counters, "prune"), Body: body},
			})
		case 3, 7:
			c.writeInBulk(ctx)
		}
	}
}

// writeInBulk makes log entries that span many disk blocks, which a power loss can
// tear, and snapshots that take long enough to be interrupted.
func (c *client) writeInBulk(ctx context.Context) {
	const maxBytes = 96 << 10
	space := fmt.Sprintf("bulk-%d", c.random.IntN(3))
	x := exchange{op: history.Op{Kind: history.Bulk, Space: space}}
	if c.oneIn(10) {
		x.request = testcluster.Request{Method: http.MethodDelete, Path: testcluster.SpacePath(space)}
	} else {
		noise := make([]byte, c.random.IntN(maxBytes))
		rand.Read(noise)
		x.request = testcluster.Request{Method: http.MethodPut, Path: recordPath(space, c.entity(2)), Body: map[string][]byte{history.Field: noise}}
	}
	send[any](ctx, c, x)
}
