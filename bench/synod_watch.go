package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/goccy/go-json"
)

// openStream returns once the node has begun to stream a space's pages.
func (c *synodClient) openStream(ctx context.Context, space, query string) (*http.Response, error) {
	c.conn.encode(http.MethodGet, "/v1/spaces/"+space+"/pull"+query, c.tokens.reader, "Accept: text/event-stream\r\n", nil)
	if err := c.conn.send(ctx); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.conn.reader, nil)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("open a stream: status %d", response.StatusCode)
	}
	return response, err
}

func (c *synodClient) watch(ctx context.Context, space string) (func() ([]record, error), error) {
	return c.follow(ctx, space, "")
}

// changes reads a stream, as a client that is live does, and as a peer's watch does.
func (c *synodClient) changes(ctx context.Context, space string, count int) (all []record, err error) {
	defer c.close()
	next, err := c.follow(ctx, space, "?cursor=0&limit="+strconv.Itoa(pageSize))
	for err == nil && len(all) < count {
		var records []record
		records, err = next()
		all = append(all, records...)
	}
	return all, err
}

func (c *synodClient) follow(ctx context.Context, space, query string) (func() ([]record, error), error) {
	response, err := c.openStream(ctx, space, query) //nolint:bodyclose // It ends with the connection.
	if err != nil {
		return nil, err
	}
	const maxLineBytes = 8 << 20
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxLineBytes)
	var records []record
	return func() ([]record, error) {
		for lines.Scan() {
			data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
			if !isData {
				continue
			}
			var page synodPage
			if err := json.Unmarshal(data, &page); err != nil || page.Cursor == "" {
				return nil, fmt.Errorf("the stream sent %.300s", data)
			}
			if records = page.appendRecords(records[:0]); len(records) > 0 {
				return records, nil
			}
		}
		return nil, errors.Join(errors.New("the stream ended"), lines.Err())
	}, nil
}
