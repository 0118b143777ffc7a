package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDrain(t *testing.T) {
	const out = "n2 is out of the cluster, and can be stopped.\n"
	unknown, tooFew := cannedReply{404, `{"code":"not_found","detail":"no n2"}`}, cannedReply{409, `{"code":"too_few_nodes","detail":"add one"}`}
	for _, test := range []struct {
		reply cannedReply
		flag  string
		want  outcome
	}{
		{cannedReply{200, `{"name":"n2"}`}, "--if-exists=false", outcome{Out: out}},
		{unknown, "--if-exists=false", outcome{Err: "no n2 (404 not_found)"}},
		{unknown, "--if-exists", outcome{Out: out}},
		{tooFew, "--if-exists", outcome{Err: "add one (409 too_few_nodes)"}},
	} {
		replies := map[string]cannedReply{"POST /v1/cluster/nodes/n2/drain": test.reply, "GET /v1/cluster": {200, cannedCluster}}
		if diff := cmp.Diff(test.want, runAgainst(t, replies, "drain", "n2", test.flag)); diff != "" {
			t.Error(diff)
		}
	}
}
