package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/protocol"
)

// verifyTimeout is long because every replica reads the whole of its shard.
const verifyTimeout = time.Hour

type verifyCommand struct {
	Remote remoteFlags `embed:""`
}

func (c *verifyCommand) Run(ctx context.Context, streams *console) error {
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	cluster, _, err := node.cluster(ctx)
	if err != nil {
		return err
	}
	ids := []int{protocol.DirectoryID}
	for _, shard := range cluster.Shards {
		ids = append(ids, shard.ID)
	}

	var faults []string
	var lastCause string
	var leaderless map[int]bool
	for _, id := range ids {
		// The name comes first, to show which shard a long wait is for.
		fmt.Fprintf(streams.out, "%s: ", shardName(id))
		summary, err := "", errors.New("it has no leader")
		if !leaderless[id] {
			summary, err = verifyShard(ctx, node, id)
		}
		if err == nil {
			fmt.Fprintf(streams.out, "ok, %s\n", summary)
			continue
		}
		fmt.Fprintf(streams.out, "FAILED, %v\n", err)
		if ctx.Err() != nil || isDenial(err) {
			return err
		}
		// That wait was long enough for any shard with a majority to elect a leader.
		if client.Code(err) == protocol.CodeUnavailable {
			leaderless = leaderlessShards(ctx, node)
		}
		fault := shardName(id)
		if err.Error() != lastCause {
			lastCause = err.Error()
			fault += " (" + lastCause + ")"
		}
		faults = append(faults, fault)
	}
	if len(faults) > 0 {
		return fmt.Errorf("not verified: %s", strings.Join(faults, ", "))
	}
	return nil
}

// leaderlessShards returns none if the node cannot say, so that each is tried.
func leaderlessShards(ctx context.Context, node *remote) map[int]bool {
	cluster, _, err := node.cluster(ctx)
	if err != nil {
		return nil
	}
	leaderless := map[int]bool{}
	for _, shard := range cluster.Shards {
		leaderless[shard.ID] = shard.Leader == ""
	}
	return leaderless
}

func shardName(id int) string {
	if id == protocol.DirectoryID {
		return "directory"
	}
	return fmt.Sprintf("shard %d", id)
}

// isDenial tells the errors that every other shard would give too.
func isDenial(err error) bool {
	code := client.Code(err)
	return code == protocol.CodeUnauthenticated || code == protocol.CodeForbidden
}

func verifyShard(ctx context.Context, node *remote, id int) (summary string, err error) {
	var reply protocol.Verification
	path := fmt.Sprintf("/v1/cluster/shards/%d/verify", id)
	if _, err := node.call(ctx, http.MethodPost, path, verifyTimeout, &reply); err != nil {
		return "", err
	}
	return compareChecksums(reply)
}

// compareChecksums passes a shard only if every replica gave the same checksum.
func compareChecksums(reply protocol.Verification) (summary string, err error) {
	var checksums, faults []string
	holders := map[string][]string{}
	for _, replica := range reply.Replicas {
		if replica.Error != "" || replica.Checksum == "" {
			faults = append(faults, fmt.Sprintf("%s gave no checksum: %s", replica.Node, cmp.Or(replica.Error, "no reason given")))
			continue
		}
		if holders[replica.Checksum] == nil {
			checksums = append(checksums, replica.Checksum)
		}
		holders[replica.Checksum] = append(holders[replica.Checksum], replica.Node)
	}
	sides := make([]string, len(checksums))
	for i, checksum := range checksums {
		sides[i] = fmt.Sprintf("%s on %s", checksum, strings.Join(holders[checksum], ","))
	}
	if len(sides) > 1 {
		faults = append(faults, fmt.Sprintf("replicas differ at index %d: %s", reply.Index, strings.Join(sides, " but ")))
	}
	switch {
	case len(faults) > 0:
		return "", errors.New(printable(strings.Join(faults, "; ")))
	case len(sides) == 0:
		return "", errors.New("no replica answered")
	}
	return printable(fmt.Sprintf("%s at index %d", sides[0], reply.Index)), nil
}
