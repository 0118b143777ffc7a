package nemesis

import (
	"context"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

// links returns the links from each of some nodes to each of some others.
func links(from, to []int, delay time.Duration) (list []Link) {
	for _, a := range from {
		for _, b := range to {
			list = append(list, Link{From: a, To: b, Delay: delay})
		}
	}
	return list
}

func bothWays(a, b []int, delay time.Duration) []Link {
	return append(links(a, b, delay), links(b, a, delay)...)
}

// apartFrom includes the spares, which may join while a fault lasts.
func (e *episode) apartFrom(some ...int) (others []int) {
	for i := range e.nodes {
		if !slices.Contains(some, i) {
			others = append(others, i)
		}
	}
	return others
}

func (e *episode) shape(list []Link) {
	e.must(e.Cluster.Shape(list))
	e.endure()
	e.must(e.Cluster.Shape(nil))
}

func (e *episode) isolateLeader() {
	leader := e.lineup(true)[:1]
	e.begin("%s alone", names(leader...))
	e.shape(bothWays(leader, e.apartFrom(leader...), 0))
}

func (e *episode) split() {
	lineup := e.lineup(true)
	side := lineup[:len(lineup)/2]
	e.begin("%s apart from the rest", names(side...))
	e.shape(bothWays(side, e.apartFrom(side...), 0))
}

func (e *episode) cutOneWay() {
	victim := e.victims(one)
	if others := e.apartFrom(victim...); e.oneIn(2) {
		e.begin("nothing leaves %s", names(victim...))
		e.shape(links(victim, others, 0))
	} else {
		e.begin("nothing reaches %s", names(victim...))
		e.shape(links(others, victim, 0))
	}
}

// bridge splits the cluster, but for one node that reaches both sides.
func (e *episode) bridge() {
	lineup := e.lineup(true)
	middle := len(lineup) / 2
	e.begin("%s reached only through %s", names(lineup[:middle]...), names(lineup[middle]))
	e.shape(bothWays(lineup[:middle], e.apartFrom(lineup[:middle+1]...), 0))
}

// flap cuts one leader off after another, for about an election timeout each, so
// that links come back just as elections are being decided.
func (e *episode) flap() {
	ctx, cancel := context.WithTimeout(e.ctx, e.length+longest)
	defer cancel()
	e.begin("one leader after another")
	for ctx.Err() == nil {
		leader := e.lineup(true)[:1]
		e.must(e.Cluster.Shape(bothWays(leader, e.apartFrom(leader...), 0)))
		wait.For(ctx, between(e.random, 200*time.Millisecond, 1200*time.Millisecond))
		e.must(e.Cluster.Shape(nil))
		wait.For(ctx, between(e.random, 0, 200*time.Millisecond))
	}
}

func (e *episode) delay() {
	victim := e.victims(one)
	others, delay := e.apartFrom(victim...), between(e.random, 10*time.Millisecond, 400*time.Millisecond).Round(time.Millisecond)
	list := bothWays(victim, others, delay)
	if e.oneIn(2) {
		// The others are slow too, each link by its own amount.
		for _, link := range links(others, others, 0) {
			link.Delay = between(e.random, time.Millisecond, delay)
			list = append(list, link)
		}
	}
	e.begin("%s by %s each way", names(victim...), delay)
	e.shape(list)
}

func (e *episode) dropClientReplies() {
	e.begin("from nodes to clients")
	e.DropClientReplies(true)
	e.endure()
	e.DropClientReplies(false)
}

func (e *episode) dropPeerReplies() {
	e.begin("between nodes")
	e.must(e.Cluster.DropReplies(true))
	e.endure()
	e.must(e.Cluster.DropReplies(false))
}
