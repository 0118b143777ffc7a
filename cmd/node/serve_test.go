package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/expect"
)

const leastServe = "serve --name n --data-dir d --secret-file none"

func TestServeRefusesZeros(t *testing.T) {
	for _, flag := range []string{"--shards", "--replicas", "--cache-size", "--log-size", "--election-timeout", "--dead-after", "--verify-every"} {
		got := runCommand(t, append(strings.Fields(leastServe), flag, "0")...)
		expect.Equal(t, flag, got, outcome{Err: "serve: " + flag + " must be above 0 (see synod serve --help)"})
	}
}

func TestServeHasTheDefaultsOfANode(t *testing.T) {
	var line commandLine
	_, err := kong.Must(&line).Parse(strings.Fields(leastServe))
	expect.Must(t, err)
	expect.Equal(t, "the config", line.Serve.nodeConfig(nil, nil), cluster.Config{
		Name: "n", DataDir: "d", Peer: "127.0.0.1:7500", Gossip: "127.0.0.1:7600",
		Shards: cluster.DefaultShards, Replicas: cluster.DefaultReplicas, CacheBytes: cluster.DefaultCacheBytes, LogBytes: cluster.DefaultLogBytes,
		ElectionTimeout: cluster.DefaultElectionTimeout, DeadAfter: cluster.DefaultDeadAfter, VerifyEvery: cluster.DefaultVerifyEvery,
	})
}
