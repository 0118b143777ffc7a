package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/synodsync/synod/protocol"
)

type statusCommand struct {
	Remote remoteFlags `embed:""`
	JSON   bool        `help:"Print the reply of GET /v1/cluster instead of tables."`
}

func (c *statusCommand) Run(ctx context.Context, streams *console) error {
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	cluster, raw, err := node.cluster(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(streams.out, raw)
	}
	return printCluster(streams.out, cluster)
}

func printCluster(out io.Writer, cluster protocol.Cluster) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Cluster %s\n\n", printable(cluster.ID))
	if cluster.Restoring {
		fmt.Fprint(table, "It awaits a restore, and serves no space until `synod restore` has finished.\n\n")
	}

	printRow(table, "NODE", "STATE", "LEADS", "REPLICAS", "ZONE", "PEER")
	for _, node := range cluster.Nodes {
		leads, replicas := countShards(cluster.Shards, node.Name)
		printRow(table, node.Name, string(node.State), strconv.Itoa(leads), strconv.Itoa(replicas), node.Zone, node.Peer)
	}
	fmt.Fprintln(table)

	printRow(table, "SHARD", "LEADER", "VOTERS", "LEARNERS")
	printShard(table, "directory", cluster.Directory)
	for _, shard := range cluster.Shards {
		printShard(table, strconv.Itoa(shard.ID), shard)
	}
	return table.Flush()
}

func countShards(shards []protocol.Shard, node string) (leads, replicas int) {
	for _, shard := range shards {
		if shard.Leader == node {
			leads++
		}
		if slices.Contains(shard.Voters, node) || slices.Contains(shard.Learners, node) {
			replicas++
		}
	}
	return leads, replicas
}

func printShard(table io.Writer, name string, shard protocol.Shard) {
	printRow(table, name, cmp.Or(shard.Leader, "(none)"), strings.Join(shard.Voters, ","), strings.Join(shard.Learners, ","))
}

func printRow(table io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(printable(cell), "-")
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}
