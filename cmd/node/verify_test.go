package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVerify(t *testing.T) {
	const (
		two    = `{"index":7,"replicas":[{"node":"n1","checksum":"aa"},{"node":"n2","checksum":"aa"}`
		passed = "ok, aa on n1,n2 at index 7\n"
	)
	agreed := cannedReply{200, two + `]}`}
	failed := func(fault string) outcome {
		return outcome{
			Out: "directory: " + passed + "shard 0: FAILED, " + fault + "\nshard 1: " + passed,
			Err: "not verified: shard 0 (" + fault + ")",
		}
	}
	for shard0, want := range map[cannedReply]outcome{
		agreed: {Out: "directory: " + passed + "shard 0: " + passed + "shard 1: " + passed},

		{200, two + `,{"node":"n3","checksum":"bb"}]}`}:       failed("replicas differ at index 7: aa on n1,n2 but bb on n3"),
		{200, two + `,{"node":"n3","error":"is\ndown"}]}`}:    failed(`n3 gave no checksum: is\u000adown`),
		{200, two + `,{"node":"n3"}]}`}:                       failed("n3 gave no checksum: no reason given"),
		{200, `{"replicas":[]}`}:                              failed("no replica answered"),
		{503, `{"code":"unavailable","detail":"leaderless"}`}: failed("leaderless (503 unavailable)"),

		{403, `{"code":"forbidden","detail":"admins only"}`}: {
			Out: "directory: " + passed + "shard 0: FAILED, admins only (403 forbidden)\n",
			Err: "admins only (403 forbidden)",
		},
	} {
		got := runAgainst(t, map[string]cannedReply{
			"GET /v1/cluster":                   {200, `{"nodes":[{"name":"n1"}],"shards":[{"id":0},{"id":1,"leader":"n1"}]}`},
			"POST /v1/cluster/shards/-1/verify": agreed,
			"POST /v1/cluster/shards/0/verify":  shard0,
			"POST /v1/cluster/shards/1/verify":  agreed,
		}, "verify")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestVerifyWaitsOnceForLeaders(t *testing.T) {
	got := runAgainst(t, map[string]cannedReply{
		"GET /v1/cluster":                   {200, `{"nodes":[{"name":"n1"}],"shards":[{"id":0}]}`},
		"POST /v1/cluster/shards/-1/verify": {503, `{"code":"unavailable","detail":"leaderless"}`},
	}, "verify")
	want := outcome{
		Out: "directory: FAILED, leaderless (503 unavailable)\nshard 0: FAILED, it has no leader\n",
		Err: "not verified: directory (leaderless (503 unavailable)), shard 0 (it has no leader)",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVerifyDoesNotRepeatACause(t *testing.T) {
	down := cannedReply{200, `{"replicas":[{"node":"n3","error":"down"}]}`}
	got := runAgainst(t, map[string]cannedReply{
		"GET /v1/cluster":                   {200, `{"nodes":[{"name":"n1"}],"shards":[{"id":0}]}`},
		"POST /v1/cluster/shards/-1/verify": down,
		"POST /v1/cluster/shards/0/verify":  down,
	}, "verify")
	if want := "not verified: directory (n3 gave no checksum: down), shard 0"; got.Err != want {
		t.Errorf("got %q, want %q", got.Err, want)
	}
}
