package testcluster

import (
	"context"
	"net/http"
	"net/url"

	"github.com/synodsync/synod/protocol"
)

// Push pushes mutations, and returns their results.
func (c *Client) Push(ctx context.Context, node int, space string, mutations ...protocol.Mutation) ([]protocol.Result, error) {
	request := Request{Method: http.MethodPost, Path: SpacePath(space, "push"), Body: protocol.Push{Mutations: mutations}}
	reply, err := Call[protocol.PushReply](ctx, c, node, request)
	return reply.Results, err
}

// Record reads a record, linearizably.
func (c *Client) Record(ctx context.Context, node int, space, collection, entity string) (protocol.Record, error) {
	return Call[protocol.Record](ctx, c, node, Request{Path: SpacePath(space, "records", collection, entity)})
}

// Pull reads one page of a space's feed. The cursor may be empty.
func (c *Client) Pull(ctx context.Context, node int, space, cursor string) (protocol.Page, error) {
	return Call[protocol.Page](ctx, c, node, Request{Path: SpacePath(space, "pull") + "?cursor=" + url.QueryEscape(cursor)})
}

// Commits reads a space's whole feed, from its first commit.
func (c *Client) Commits(ctx context.Context, node int, space string) (commits []protocol.Commit, err error) {
	for page := (protocol.Page{Cursor: "0", More: true}); page.More; {
		if page, err = c.Pull(ctx, node, space, page.Cursor); err != nil {
			return nil, err
		}
		commits = append(commits, page.Commits...)
	}
	return commits, nil
}
