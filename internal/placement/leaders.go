package placement

import "slices"

// chooseLeaders puts first in each group a voter that is staying, and evens out
// how many groups each node leads. A node that is only down keeps its share, so
// that a restart changes no plan.
func (l *layout) chooseLeaders() {
	led := map[string]int{}
	for g, group := range l.groups {
		if i := slices.IndexFunc(group.Voters, func(id string) bool { return !l.byID[id].Leaving }); i > 0 {
			l.lead(g, group.Voters[i])
		}
		led[group.Voters[0]]++
	}
	for slices.ContainsFunc(l.nodes, func(node Node) bool { return l.shed(node.ID, led) }) {
		continue
	}
}

func (l *layout) lead(g int, node string) {
	voters := l.groups[g].Voters
	i := slices.Index(voters, node)
	voters[0], voters[i] = voters[i], voters[0]
}

// shed passes one of a node's leads to a node with at least two fewer. They may
// share no group, so it looks for a chain in which each node hands one on.
func (l *layout) shed(from string, led map[string]int) bool {
	type handover struct {
		group int
		from  string
	}
	reached := map[string]handover{from: {}}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		if to := queue[0]; led[to] < led[from]-1 {
			led[from]--
			led[to]++
			for ; to != from; to = reached[to].from {
				l.lead(reached[to].group, to)
			}
			return true
		}
		for g, group := range l.groups {
			for _, next := range group.Voters {
				if _, seen := reached[next]; !seen && group.Voters[0] == queue[0] && !l.byID[next].Leaving {
					reached[next] = handover{group: g, from: queue[0]}
					queue = append(queue, next)
				}
			}
		}
	}
	return false
}
