package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStatusTable(t *testing.T) {
	got := runAgainst(t, map[string]cannedReply{"GET /v1/cluster": {200, `{"id":"c1",
		"nodes":[{"name":"n1","state":"alive","zone":"east","peer":"127.0.0.1:1"},{"name":"n\u001b[2J","state":"dead"}],
		"directory":{"id":-1,"leader":"n1","voters":["n1"]},
		"shards":[{"id":0,"leader":"n1","voters":["n1"],"learners":["n\u001b[2J"]},{"id":1,"voters":["n1","n3"]}]}`}}, "status")
	want := outcome{Out: `Cluster c1

NODE        STATE  LEADS  REPLICAS  ZONE  PEER
n1          alive  1      2         east  127.0.0.1:1
n\u001b[2J  dead   0      1         -     -

SHARD      LEADER  VOTERS  LEARNERS
directory  n1      n1      -
0          n1      n1      n\u001b[2J
1          (none)  n1,n3   -
`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStatusJSONKeepsUnknownMembersAndStaysText(t *testing.T) {
	body := "{\"nodes\":[{\"name\":\"é\u009b\u202e\U000e0001\"}],\"newer\":1}\n"
	got := runAgainst(t, map[string]cannedReply{"GET /v1/cluster": {200, body}}, "status", "--json")
	want := outcome{Out: `{
  "nodes": [
    {
      "name": "é\u009b\u202e\udb40\udc01"
    }
  ],
  "newer": 1
}
`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStatusSaysThatARestoreIsAwaited(t *testing.T) {
	got := runAgainst(t, map[string]cannedReply{"GET /v1/cluster": {200, `{"id":"c1","restoring":true,"nodes":[{"name":"n1"}]}`}}, "status")
	if !strings.HasPrefix(got.Out, "Cluster c1\n\nIt awaits a restore") {
		t.Errorf("got %+v", got)
	}
}
