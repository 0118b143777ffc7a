package testcluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/synodsync/synod/protocol"
)

// Status returns the cluster as one node sees it.
func (c *Client) Status(ctx context.Context, node int) (protocol.Cluster, error) {
	return Call[protocol.Cluster](ctx, c, node, Request{Path: "/v1/cluster"})
}

// Locate returns a space's shard as one node sees it.
func (c *Client) Locate(ctx context.Context, node int, space string) (protocol.Shard, error) {
	return Call[protocol.Shard](ctx, c, node, Request{Path: "/v1/cluster/spaces/" + url.PathEscape(space)})
}

// Leader waits for a majority of a space's voters to name one leader, itself
// among them, and returns its number.
func (c *Client) Leader(ctx context.Context, space string) (leader int, err error) {
	err = Until(ctx, func() error {
		named, claimed, majority := map[int]int{}, map[int]bool{}, 1
		for node := range c.urls() {
			shard, err := c.locateBriefly(ctx, node, space)
			if err == nil && isVoter(shard, node) {
				named[Number(shard.Leader)]++
				claimed[node], majority = shard.Leader == Name(node), len(shard.Voters)/2+1
			}
		}
		for node, votes := range named {
			if claimed[node] && votes >= majority {
				leader = node
				return nil
			}
		}
		return fmt.Errorf("space %q has no leader: its voters name %v", space, named)
	})
	return leader, err
}

// locateBriefly does not wait long for a node that is paused.
func (c *Client) locateBriefly(ctx context.Context, node int, space string) (protocol.Shard, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return c.Locate(ctx, node, space)
}

func isVoter(shard protocol.Shard, node int) bool { return slices.Contains(shard.Voters, Name(node)) }

// AwaitReady waits until these nodes, or all if none is given, say they are ready.
func (c *Client) AwaitReady(ctx context.Context, nodes ...int) error {
	for node := range c.urls() {
		if len(nodes) > 0 && !slices.Contains(nodes, node) {
			continue
		}
		err := Until(ctx, func() error {
			_, err := Call[any](ctx, c, node, Request{Path: "/readyz"})
			return err
		})
		if err != nil {
			return fmt.Errorf("%s is not ready: %w", Name(node), err)
		}
	}
	return nil
}

// Deploy makes every shard run an app, given as texts by path, and returns its version.
func (c *Client) Deploy(ctx context.Context, node int, files map[string]string) (version int64, err error) {
	app, err := Try[protocol.App](ctx, c, node, Request{Method: http.MethodPut, Path: "/v1/app", Body: map[string]any{"files": files}})
	return app.Version, err
}

// Verify waits until all replicas of every group have given a checksum, and fails
// as soon as two differ. All nodes that hold a replica must be running.
func (c *Client) Verify(ctx context.Context, node int) error {
	status, err := Retry(ctx, func() (protocol.Cluster, error) { return c.Status(ctx, node) })
	if err != nil {
		return err
	}
	for _, shard := range append(status.Shards, status.Directory) {
		if _, err := Retry(ctx, func() (any, error) { return nil, c.verifyShard(ctx, node, shard.ID) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) verifyShard(ctx context.Context, node, id int) error {
	request := Request{Method: http.MethodPost, Path: fmt.Sprintf("/v1/cluster/shards/%d/verify", id)}
	verification, err := Call[protocol.Verification](ctx, c, node, request)
	checksums := map[string]bool{}
	for _, replica := range verification.Replicas {
		if replica.Error != "" {
			err = errors.Join(err, fmt.Errorf("%w: shard %d on %s: %s", ErrNoReply, id, replica.Node, replica.Error))
		} else {
			checksums[replica.Checksum] = true
		}
	}
	if len(checksums) > 1 || err == nil && len(checksums) == 0 {
		return fmt.Errorf("the replicas of shard %d do not agree: %+v", id, verification)
	}
	return err
}
