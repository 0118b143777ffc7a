//go:build unix

package operating

import (
	"slices"
	"testing"

	"github.com/synodsync/synod/internal/testcluster/process"
)

var calmFlags = []string{"--shards", "3", "--election-timeout", calmTimeout.String(), "--stop-delay", "0s"}

func TestARollingRestartFailsNoRequestSentToARunningNode(t *testing.T) {
	t.Parallel()
	c, all := process.Start(t, process.Options{Flags: calmFlags}), []int{0, 1, 2}
	load := strictLoad(t, c.Client, all...)
	for _, node := range c.Nodes() {
		load.awaitRound()
		load.route(c.Client, slices.Delete(slices.Clone(all), node.Index, node.Index+1)...)
		must(t, node.Stop(t.Context()))
		load.awaitRound()
		must(t, node.Start())
		must(t, c.AwaitReady(t.Context(), node.Index))
		load.route(c.Client, all...)
	}
	awaitEven(t, c.Client, all...)
	load.finish(0)
}
