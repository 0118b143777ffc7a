package workload

import (
	"context"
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

// administer deploys and prunes, at a fraction of the other clients' pace.
func (c *client) administer(ctx context.Context) {
	const keptCommits = 12
	c.api, c.patience = c.Admin, 2*hasty
	for round := 0; c.next(ctx); round++ {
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
		}
	}
}
