//go:build unix

package operating

import (
	"errors"
	"slices"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
)

var calmFlags = []string{"--shards", "3", "--election-timeout", calmTimeout.String(), "--stop-delay", "0s"}

func TestARollingRestartFailsNoRequestSentToARunningNode(t *testing.T) {
	t.Parallel()
	c, all := process.Prepare(t, process.Options{Flags: calmFlags}), []int{0, 1, 2}
	expect.Must(t, errors.Join(c.Node(0).Start("--stop-delay", "8s"), c.StartAll(), c.AwaitReady(t.Context())))
	load := strictLoad(t, c.Client, all...)
	for _, node := range c.Nodes() {
		load.awaitRound()
		others, stopped := slices.Delete(slices.Clone(all), node.Index, node.Index+1), make(chan error, 1)
		// The first node gets requests until it is seen to be unready, as from a load
		// balancer. The others have no delay, so they must hand over at once.
		if node.Index > 0 {
			load.route(c.Client, others...)
		}
		go func() { stopped <- node.Stop(t.Context()) }()
		must.Await(t, func() error {
			if _, err := testcluster.Call[any](t.Context(), c.Client, node.Index, testcluster.Request{Path: "/readyz"}); err == nil {
				return errors.New("the node is still ready")
			}
			return nil
		})
		load.route(c.Client, others...)
		expect.Must(t, <-stopped)
		load.awaitRound()
		expect.Must(t, node.Start())
		expect.Must(t, c.AwaitReady(t.Context(), node.Index))
		load.route(c.Client, all...)
	}
	awaitEven(t, c.Client, all...)
	load.finish(0)
}
