package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/synodsync/synod/internal/backup"
)

// extent is where a node's replica of a shard has got in its log.
type extent struct {
	Term  uint64 `json:"term"`
	Index uint64 `json:"index"`
	node  string
}

// salvageShard copies the surviving replica whose log has got furthest.
func (n *Node) salvageShard(ctx context.Context, w *backup.Writer, g *group) error {
	known := n.known.Load()
	survivors := n.askExtents(ctx, known.directory, g.id)
	if err := ctx.Err(); err != nil {
		return err
	}
	silent := slices.DeleteFunc(known.Shards[g.id].nodes(), func(node string) bool {
		return slices.ContainsFunc(survivors, func(e extent) bool { return e.node == node })
	})
	unheard := strings.Join(slices.Sorted(slices.Values(known.names(silent))), ", ")
	if len(survivors) == 0 {
		return w.Shard(backup.Shard{ID: g.id, Warning: fmt.Sprintf("no replica answered (it was on %s), so all of its spaces are missing", unheard)})
	}
	best := slices.MaxFunc(survivors, func(a, b extent) int { return cmp.Or(cmp.Compare(a.Term, b.Term), cmp.Compare(a.Index, b.Index)) })
	name := known.names([]string{best.node})[0]
	warning := fmt.Sprintf("taken without a quorum from %s, whose log ends at entry %d", name, best.Index)
	if unheard != "" {
		warning += fmt.Sprintf("; writes stored only on %s are missing", unheard)
	}
	err := n.copyShard(ctx, w, best.node, &export{Group: g.id, Salvage: true}, warning)
	if errors.Is(err, errNoSource) {
		// Falling back on a shorter log would drop writes that a second try could save.
		return fmt.Errorf("%s has the furthest replica, but did not send it; stop that node to do without it", name)
	}
	return err
}

// askExtents asks all nodes at once, so that a silent one uses up no other's time.
// Without a quorum, either gossip or the directory may be out of date.
func (n *Node) askExtents(ctx context.Context, d *directory, shard int) []extent {
	nodes := []string{n.id()}
	for _, m := range d.Members {
		nodes = append(nodes, m.ID)
	}
	for _, other := range n.gossip.others() {
		nodes = append(nodes, other.ID)
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(nodes)))

	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	extents := make([]extent, len(nodes))
	var asking sync.WaitGroup
	for i, node := range nodes {
		asking.Go(func() {
			e := extent{node: node}
			if answer, _, err := n.forward(ctx, node, &errand{Task: taskExtent, Group: shard}, nil); err == nil && decode(answer, &e) == nil {
				extents[i] = e
			}
		})
	}
	asking.Wait()
	return slices.DeleteFunc(extents, func(e extent) bool { return e.Index == 0 })
}
