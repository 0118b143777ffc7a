// Package placement decides which nodes should hold and lead each group.
//
// [Plan] is a pure function. Applied again and again, its changes end with every
// group at full strength on nodes that are staying, spread over zones, and with
// replicas and leaders within one of even wherever the zones allow. No change
// takes a voter from a group without giving it another.
package placement

import (
	"cmp"
	"slices"
)

// maxMoves is how many groups may be copying their data at once.
const maxMoves = 2

// Node is a member of the cluster.
type Node struct {
	ID, Zone string
	// Alive nodes can take replicas. One that is not keeps its own until it is Leaving.
	Alive, Leaving bool
	// Short says that its disk has no room for another replica.
	Short bool
}

// stalls reports whether a move to the node would have to wait.
func (n Node) stalls() bool { return !n.Alive || n.Short }

// Group is the wanted voters of a Raft group, the one to lead first.
type Group struct {
	Voters []string
	// Moving says that the group has yet to reach these voters.
	Moving bool
}

// Change gives a group new voters, or the same ones with another first.
type Change struct {
	Group  int
	Voters []string
}

// layout is the cluster as it will be after the changes made so far.
type layout struct {
	nodes  []Node
	byID   map[string]Node
	groups []Group
	held   map[string]int
	// budget is how many more moves may start.
	budget int
}

func newLayout(nodes []Node, groups []Group) *layout {
	l := &layout{nodes: nodes, byID: map[string]Node{}, held: map[string]int{}, budget: maxMoves}
	for _, node := range nodes {
		l.byID[node.ID] = node
	}
	for _, group := range groups {
		l.groups = append(l.groups, Group{Voters: slices.Clone(group.Voters), Moving: group.Moving})
		for _, id := range group.Voters {
			l.held[id]++
		}
		// A move that waits on a node must not hold up the others.
		if group.Moving && !slices.ContainsFunc(group.Voters, func(id string) bool { return l.byID[id].stalls() }) {
			l.budget--
		}
	}
	return l
}

// Plan returns the next changes towards the given number of copies of each group.
func Plan(nodes []Node, groups []Group, copies int) (changes []Change) {
	l := newLayout(nodes, groups)
	for g := range l.groups {
		l.repair(g, copies)
	}
	for g := range l.groups {
		l.spreadZones(g)
	}
	for l.evenOut() {
		continue
	}
	l.chooseLeaders()
	for g, group := range l.groups {
		if !slices.Equal(group.Voters, groups[g].Voters) {
			changes = append(changes, Change{Group: g, Voters: group.Voters})
		}
	}
	return changes
}

// Found lays out new groups, which hold no data and so need no throttle.
func Found(nodes []Node, groups, copies int) []Group {
	l := newLayout(nodes, make([]Group, groups))
	for g := range l.groups {
		for range min(copies, len(nodes)) {
			l.swap(g, "", l.candidate(g, ""))
		}
		l.groups[g].Moving = false
	}
	l.chooseLeaders()
	return l.groups
}

func (l *layout) alive(group Group) (count int) {
	for _, id := range group.Voters {
		if l.byID[id].Alive {
			count++
		}
	}
	return count
}

// sharingZone counts the group's voters, apart from one, in a node's zone.
func (l *layout) sharingZone(g int, node, apart string) (count int) {
	for _, id := range l.groups[g].Voters {
		if id != apart && l.byID[id].Zone == l.byID[node].Zone {
			count++
		}
	}
	return count
}

func (l *layout) canTake(g int, node Node) bool {
	return !node.stalls() && !node.Leaving && !slices.Contains(l.groups[g].Voters, node.ID)
}

// candidate returns the best node to take out's place in a group, or "".
func (l *layout) candidate(g int, out string) (best string) {
	for _, node := range l.nodes {
		if l.canTake(g, node) && (best == "" || cmp.Or(
			cmp.Compare(l.sharingZone(g, node.ID, out), l.sharingZone(g, best, out)),
			cmp.Compare(l.held[node.ID], l.held[best])) < 0) {
			best = node.ID
		}
	}
	return best
}

// swap adds in to a group, in place of out unless that is "".
func (l *layout) swap(g int, out, in string) {
	group := &l.groups[g]
	group.Voters = append(slices.DeleteFunc(group.Voters, func(id string) bool { return id == out }), in)
	group.Moving = true
	l.held[out]--
	l.held[in]++
	l.budget--
}

// repair replaces a voter that is leaving, or adds one that is missing.
func (l *layout) repair(g, copies int) {
	group := l.groups[g]
	// Without a majority, the group could not carry out any change. One that is
	// moving may well have a majority, of the voters that it had before.
	if l.budget <= 0 || !group.Moving && 2*l.alive(group) <= len(group.Voters) {
		return
	}
	out := ""
	for _, id := range group.Voters {
		// A move is changed on its way only if it waits on a node that is leaving.
		if node := l.byID[id]; node.Leaving && (node.stalls() || out == "" && !group.Moving) {
			out = id
		}
	}
	if out == "" && (group.Moving || len(group.Voters) >= copies) {
		return
	}
	if in := l.candidate(g, out); in != "" {
		l.swap(g, out, in)
	}
}

// atRest reports whether a group may be moved for the sake of balance alone.
func (l *layout) atRest(g int) bool {
	group := l.groups[g]
	return l.budget > 0 && !group.Moving && l.alive(group) == len(group.Voters)
}

func (l *layout) spreadZones(g int) {
	busiestFirst := slices.Clone(l.groups[g].Voters)
	slices.SortStableFunc(busiestFirst, func(a, b string) int { return cmp.Compare(l.held[b], l.held[a]) })
	for _, out := range busiestFirst {
		if in := l.candidate(g, out); l.atRest(g) && in != "" && l.sharingZone(g, in, out) < l.sharingZone(g, out, out) {
			l.swap(g, out, in)
		}
	}
}

// evenOut makes the move that narrows the widest gap, and reports whether there was one.
func (l *layout) evenOut() bool {
	widest, move := 1, func() {}
	for g, group := range l.groups {
		if !l.atRest(g) {
			continue
		}
		for _, out := range group.Voters {
			in := l.candidate(g, out)
			if gap := l.held[out] - l.held[in]; in != "" && gap > widest && l.sharingZone(g, in, out) <= l.sharingZone(g, out, out) {
				widest, move = gap, func() { l.swap(g, out, in) }
			}
		}
	}
	move()
	return widest > 1
}
