package main

import (
	"reflect"
	"testing"
)

func TestCast(t *testing.T) {
	shard := synodShard{Leader: "b", Voters: []string{"a", "b", "c"}}
	for _, test := range []struct {
		names []string
		want  cast
	}{
		{[]string{"a", "b", "c"}, cast{leader: 1, followers: []int{0, 2}, forwarder: 0}},
		{[]string{"a", "x", "b", "y", "c"}, cast{leader: 2, followers: []int{0, 4}, forwarder: 3}},
	} {
		if got := castOf(shard, test.names); !reflect.DeepEqual(got, test.want) {
			t.Errorf("among %v: got %+v, want %+v", test.names, got, test.want)
		}
	}
}

func TestAForwarderIsNotChargedForFollowing(t *testing.T) {
	c := cast{leader: 1, followers: []int{0, 2}, forwarder: 0}
	const want = "leader, serving the clients 80 µs each; leader, behind a forwarder 60 µs each; follower 31 µs each; forwarder 45 µs each; " +
		"busiest node, with load spread 50 µs each; estimate with a core for each node 20,000 writes/s"
	if got := describe(c.figures([]float64{30, 80, 32}, []float64{75, 60, 31}, []float64{40, 50, 45})); got != want {
		t.Errorf("got %q", got)
	}
}
