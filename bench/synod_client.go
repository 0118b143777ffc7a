package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
)

type synodClient struct {
	conn   *httpConn
	tokens synodTokens
	// replays counts replies which say that a new write was there already.
	replays *atomic.Int64
	body    []byte
	reply   synodPushReply
}

// The replies are declared here because importing them from the main module
// would let its requirements choose the versions of the peers' libraries.
type (
	synodPushReply struct {
		Results []struct {
			Status   string `json:"status"`
			Replayed bool   `json:"replayed"`
		} `json:"results"`
	}

	synodRecord struct {
		Entity  string `json:"entity"`
		Version int64  `json:"version"`
		Fields  struct {
			Value string `json:"value"`
		} `json:"fields"`
	}

	synodPage struct {
		Records []synodRecord `json:"records"`
		Commits []struct {
			Commit  int64 `json:"commit"`
			Changes []struct {
				Kind   string      `json:"kind"`
				Record synodRecord `json:"record"`
			} `json:"changes"`
		} `json:"commits"`
		Cursor string `json:"cursor"`
		More   bool   `json:"more"`
	}
)

func (c *synodClient) write(ctx context.Context, b batch) error { return c.push(ctx, b, "applied") }

// push fails unless every mutation ends with the wanted status.
func (c *synodClient) push(ctx context.Context, b batch, want string) error {
	c.body = appendPush(c.body[:0], b)
	clear(c.reply.Results)
	c.reply.Results = c.reply.Results[:0]
	if err := c.conn.call(ctx, http.MethodPost, "/v1/spaces/"+b.space+"/push", c.tokens.writer, c.body, &c.reply); err != nil {
		return err
	}
	if len(c.reply.Results) != len(b.mutations) {
		return fmt.Errorf("%d results for %d mutations", len(c.reply.Results), len(b.mutations))
	}
	for i, result := range c.reply.Results {
		if result.Status != want {
			return fmt.Errorf("mutation %s is %q, in %.300s", b.mutations[i].id, result.Status, c.conn.reply.Body())
		}
		if result.Replayed && !b.repeat {
			c.replays.Add(1)
		}
	}
	return nil
}

func (c *synodClient) preload(ctx context.Context, b batch) error { return c.write(ctx, b) }

func (c *synodClient) read(ctx context.Context, space, entity string) ([]byte, error) {
	var r synodRecord
	err := c.conn.call(ctx, http.MethodGet, "/v1/spaces/"+space+"/records/items/"+entity, c.tokens.reader, nil, &r)
	return []byte(r.Fields.Value), err
}

func (c *synodClient) records(ctx context.Context, space string, take func([]record) error) error {
	return c.eachPage(ctx, space, func(page *synodPage) error {
		if len(page.Records) == 0 || page.Records[0].Fields.Value != "" {
			return take(page.appendRecords(nil))
		}
		records, err := wideRecords(c.conn.reply.Body())
		if err != nil {
			return err
		}
		return take(records)
	})
}

func (c *synodClient) eachPage(ctx context.Context, space string, take func(*synodPage) error) error {
	for cursor := ""; ; {
		path := "/v1/spaces/" + space + "/pull?limit=" + strconv.Itoa(pageSize)
		if cursor != "" {
			path += "&cursor=" + url.QueryEscape(cursor)
		}
		var page synodPage
		if err := c.conn.call(ctx, http.MethodGet, path, c.tokens.reader, nil, &page); err != nil {
			return err
		}
		if err := take(&page); err != nil || !page.More {
			return err
		}
		cursor = page.Cursor
	}
}

func (p *synodPage) appendRecords(all []record) []record {
	for _, r := range p.Records {
		all = append(all, record{r.Entity, []byte(r.Fields.Value)})
	}
	for _, commit := range p.Commits {
		for _, change := range commit.Changes {
			if change.Kind == "record" {
				all = append(all, record{change.Record.Entity, []byte(change.Record.Fields.Value)})
			}
		}
	}
	return all
}

func (c *synodClient) close() { c.conn.close() }
