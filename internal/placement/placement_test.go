package placement

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func nodesIn(zones ...string) (nodes []Node) {
	for i, zone := range zones {
		nodes = append(nodes, Node{ID: fmt.Sprint("n", i+1), Zone: zone, Alive: true})
	}
	return nodes
}

// settle applies plans, finishing a random part of the moves between them, until
// there is nothing left to do. It checks each step on the way.
func settle(t *testing.T, random *rand.Rand, nodes []Node, groups []Group, copies int) {
	t.Helper()
	for range 10_000 {
		changes := Plan(nodes, groups, copies)
		for _, change := range changes {
			before := groups[change.Group]
			added := slices.DeleteFunc(slices.Clone(change.Voters), func(id string) bool { return slices.Contains(before.Voters, id) })
			if len(added) > 1 || len(change.Voters) < len(before.Voters) || len(change.Voters) > copies {
				t.Fatalf("group %d goes from %v to %v", change.Group, before.Voters, change.Voters)
			}
			groups[change.Group] = Group{Voters: change.Voters, Moving: before.Moving || len(added) > 0}
		}
		moving := 0
		for g := range groups {
			if groups[g].Moving {
				moving++
				groups[g].Moving = random.IntN(2) == 0
			}
		}
		if moving > maxMoves {
			t.Fatalf("%d groups move at once", moving)
		}
		if moving == 0 && len(changes) == 0 {
			return
		}
	}
	t.Fatal("the plans never end")
}

func spreadOf(nodes []Node, groups []Group) (replicas, leaders int) {
	held, led := map[string]int{}, map[string]int{}
	for _, node := range nodes {
		held[node.ID], led[node.ID] = 0, 0
	}
	for _, group := range groups {
		led[group.Voters[0]]++
		for _, id := range group.Voters {
			held[id]++
		}
	}
	gap := func(counts map[string]int) int {
		values := slices.Collect(maps.Values(counts))
		return slices.Max(values) - slices.Min(values)
	}
	return gap(held), gap(led)
}

func TestClustersEndEvenWhateverJoinsAndLeaves(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			nodes := nodesIn(make([]string, 1+random.IntN(5))...)
			groups := Found(nodes, 1+random.IntN(24), 3)
			for step := range 8 {
				if len(nodes) > 3 && random.IntN(2) == 0 {
					leaver := &nodes[random.IntN(len(nodes))]
					leaver.Leaving, leaver.Alive = true, random.IntN(2) == 0
				} else {
					nodes = append(nodes, Node{ID: fmt.Sprint("new", step), Alive: true})
				}
				settle(t, random, nodes, groups, 3)
				nodes = slices.DeleteFunc(nodes, func(node Node) bool { return node.Leaving })
				for g, group := range groups {
					stayers := slices.DeleteFunc(slices.Clone(nodes), func(node Node) bool { return !slices.Contains(group.Voters, node.ID) })
					if want := min(3, len(nodes)); len(group.Voters) != want || len(stayers) != want {
						t.Fatalf("step %d: group %d is on %v, of %v", step, g, group.Voters, nodes)
					}
				}
				if replicas, leaders := spreadOf(nodes, groups); replicas > 1 || leaders > 1 {
					t.Fatalf("step %d: replica counts differ by %d and leader counts by %d: %v", step, replicas, leaders, groups)
				}
			}
		})
	}
}

func TestFoundingIsEvenAndNeedsNoMove(t *testing.T) {
	for size := 1; size <= 9; size++ {
		for _, shards := range []int{1, 6, 7, 64} {
			nodes := nodesIn(make([]string, size)...)
			groups := Found(nodes, shards, 3)
			if replicas, leaders := spreadOf(nodes, groups); replicas > 1 || leaders > 1 || Plan(nodes, groups, 3) != nil {
				t.Errorf("%d shards on %d nodes: %v", shards, size, groups)
			}
		}
	}
}

func TestReplicasSpreadOverZonesThatArriveLater(t *testing.T) {
	nodes := nodesIn("a", "a", "a", "b", "b", "c")
	groups := Found(nodes[:3], 6, 3)
	settle(t, rand.New(rand.NewPCG(1, 0)), nodes, groups, 3)
	held := map[string]int{}
	for _, group := range groups {
		for _, id := range group.Voters {
			held[id]++
		}
	}
	// One copy in each zone, shared evenly within it.
	if diff := cmp.Diff(map[string]int{"n1": 2, "n2": 2, "n3": 2, "n4": 3, "n5": 3, "n6": 6}, held); diff != "" {
		t.Error(diff)
	}
}

func TestPlan(t *testing.T) {
	up, down := Node{Alive: true}, Node{}
	gone, draining := Node{Leaving: true}, Node{Alive: true, Leaving: true}
	for name, test := range map[string]struct {
		nodes  []Node
		moving bool
		want   []string
	}{
		"a node that is only down keeps its place":              {nodes: []Node{up, up, down, up}},
		"a dead node is replaced":                               {nodes: []Node{up, up, gone, up}, want: []string{"n1", "n2", "n4"}},
		"a dead node stays if none can replace it":              {nodes: []Node{up, up, gone, down}},
		"a dead node goes before a draining one":                {nodes: []Node{up, gone, draining, up}, want: []string{"n1", "n3", "n4"}},
		"a group without a majority is left alone":              {nodes: []Node{up, gone, gone, up, up}},
		"a draining node gives up its lead at once":             {nodes: []Node{draining, up, up}, want: []string{"n2", "n1", "n3"}},
		"a node with a full disk is given nothing":              {nodes: []Node{up, up, gone, {Alive: true, Short: true}, up}, want: []string{"n1", "n2", "n5"}},
		"a move to a full node that is drained goes to another": {nodes: []Node{up, up, {Alive: true, Leaving: true, Short: true}, up}, moving: true, want: []string{"n1", "n2", "n4"}},
		"a move is finished before the next":                    {nodes: []Node{up, up, draining, up}, moving: true},
		"a moving group may have its old majority":              {nodes: []Node{up, down, gone, up}, moving: true, want: []string{"n1", "n2", "n4"}},
		"a move to a node that died goes to another":            {nodes: []Node{up, up, gone, up}, moving: true, want: []string{"n1", "n2", "n4"}},
	} {
		for i := range test.nodes {
			test.nodes[i].ID = fmt.Sprint("n", i+1)
		}
		var want []Change
		if test.want != nil {
			want = []Change{{Voters: test.want}}
		}
		got := Plan(test.nodes, []Group{{Voters: []string{"n1", "n2", "n3"}, Moving: test.moving}}, 3)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
