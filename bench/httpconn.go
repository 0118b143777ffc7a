package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"github.com/valyala/fasthttp"
)

// longestIdle is less than the time after which a node closes an unused connection.
const longestIdle = time.Minute

// httpConn is HTTP/1.1 on one kept-alive connection. Unlike http.Client it runs
// no goroutines and reuses its buffers, which leaves the cores to the nodes.
type httpConn struct {
	address string

	conn     net.Conn // nil until dialled, and after a failure
	reader   *bufio.Reader
	deadline time.Time
	lastUsed time.Time
	request  []byte
	reply    fasthttp.Response
}

func (c *httpConn) dial(ctx context.Context) error {
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, "tcp", c.address)
	if err != nil {
		return err
	}
	c.conn, c.reader, c.deadline = conn, bufio.NewReader(conn), time.Time{}
	return nil
}

// call decodes a 200 reply into result, unless that is nil. Any other status is
// an error. Of ctx it heeds only the deadline: a cancelled run kills the nodes,
// and that ends the call.
func (c *httpConn) call(ctx context.Context, method, path, token string, body []byte, result any) error {
	return c.callWith(ctx, method, path, token, "", body, result)
}

// callWith also sends headers, each with its line end.
func (c *httpConn) callWith(ctx context.Context, method, path, token, headers string, body []byte, result any) error {
	c.encode(method, path, token, headers, body)
	status, err := c.exchange(ctx)
	switch {
	case err != nil:
		// A late reply must not be taken for that of the next request.
		c.close()
		err = noReplyError{err}
	case status != http.StatusOK:
		err = statusError{status, string(bytes.TrimSpace(c.reply.Body()))}
	case result != nil:
		err = json.Unmarshal(c.reply.Body(), result)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

func (c *httpConn) encode(method, path, token, headers string, body []byte) {
	r := appendAll(c.request[:0], method, " ", path, " HTTP/1.1\r\nHost: ", c.address, "\r\n", headers)
	if token != "" {
		r = appendAll(r, "Authorization: Bearer ", token, "\r\n")
	}
	if body != nil {
		r = append(r, "Content-Type: application/json\r\nContent-Length: "...)
		r = strconv.AppendInt(r, int64(len(body)), 10)
		r = append(r, "\r\n"...)
	}
	r = append(r, "\r\n"...)
	r = append(r, body...)
	c.request = r
}

// send sends the encoded request.
func (c *httpConn) send(ctx context.Context) error {
	now := time.Now()
	if now.Sub(c.lastUsed) > longestIdle {
		c.close()
	}
	if c.lastUsed = now; c.conn == nil {
		if err := c.dial(ctx); err != nil {
			return err
		}
	}
	if deadline, _ := ctx.Deadline(); !deadline.Equal(c.deadline) {
		if err := c.conn.SetDeadline(deadline); err != nil {
			return err
		}
		c.deadline = deadline
	}
	_, err := c.conn.Write(c.request)
	return err
}

func (c *httpConn) exchange(ctx context.Context) (status int, err error) {
	if err := c.send(ctx); err != nil {
		return 0, err
	}
	if err := c.reply.Read(c.reader); err != nil {
		return 0, err
	}
	if c.reply.ConnectionClose() {
		c.close()
	}
	return c.reply.StatusCode(), nil
}

func (c *httpConn) close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}

func appendAll(dst []byte, parts ...string) []byte {
	for _, part := range parts {
		dst = append(dst, part...)
	}
	return dst
}
