package client

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

// Direct reads and writes a space on the server, with no local copy: for
// backends and tools. It fails over and retries within [Config.Attempts].
type Direct struct {
	client *Client
	space  string
}

// Direct returns direct access to a space.
func (c *Client) Direct(space string) Direct { return Direct{client: c, space: space} }

func (c *Client) get(ctx context.Context, path string, result any) error {
	_, err := c.fetch(ctx, request{method: http.MethodGet, path: path}, c.config.Attempts, result)
	return err
}

// Catalog decodes the game's catalog into result.
func (c *Client) Catalog(ctx context.Context, result any) error {
	return c.get(ctx, "/v1/catalog", result)
}

// Commands lists the app's commands.
func (c *Client) Commands(ctx context.Context) ([]protocol.Command, error) {
	var list protocol.Commands
	err := c.get(ctx, "/v1/commands", &list)
	return list.Commands, err
}

// Get reads a record, as of all writes that were acknowledged before.
func (d Direct) Get(ctx context.Context, collection, entity string) (record Record, err error) {
	err = d.client.get(ctx, spacePath(d.space, "records", collection, entity), &record)
	return record, err
}

// Put creates, replaces or revives a record, once however often it is retried.
// ifVersion, unless negative, is the version that the record must have, or 0 for none.
func (d Direct) Put(ctx context.Context, collection, entity string, fields any, ifVersion int64, options ...CallOption) (result protocol.Result, err error) {
	body, err := encodeObject(fields)
	if err != nil {
		return result, err
	}
	key, header := keyOf(options), http.Header{}
	header.Set(protocol.HeaderIdempotencyKey, key)
	if ifVersion == 0 {
		header.Set("If-None-Match", "*")
	} else if ifVersion > 0 {
		header.Set("If-Match", `"`+strconv.FormatInt(ifVersion, 10)+`"`)
	}
	r := request{method: http.MethodPut, path: spacePath(d.space, "records", collection, entity), header: header, body: body}
	answer, err := d.client.fetch(ctx, r, d.client.config.Attempts, &result)
	return result, outcome(answer, err, key)
}

// Call runs a command, and returns its envelope unchecked. It first asks the
// server whether the command may be resent.
func (d Direct) Call(ctx context.Context, command string, intent any, options ...CallOption) (envelope protocol.Envelope, err error) {
	body, err := encodeObject(intent)
	if err != nil {
		return envelope, err
	}
	commands, err := d.client.Commands(ctx)
	if err != nil {
		return envelope, err
	}
	key := keyOf(options)
	for _, known := range commands {
		if known.Name == command && !known.Idempotent {
			key = ""
		}
	}
	answer, err := d.client.fetch(ctx, commandRequest(d.space, command, key, body), d.client.config.Attempts, &envelope)
	return envelope, outcome(answer, err, key)
}

// commandRequest takes no key for a command that is not idempotent.
func commandRequest(space, command, key string, intent jsontext.Value) request {
	path := spacePath(space, "commands") + strings.TrimPrefix(spacePath("", strings.Split(command, "/")...), spacePath(""))
	r := request{method: http.MethodPost, path: path, header: http.Header{}, body: intent, once: key == ""}
	if key != "" {
		r.header.Set(protocol.HeaderIdempotencyKey, key)
	}
	return r
}

// outcome turns the error of a request that may have run into an [UnknownOutcome].
func outcome(answer reply, err error, key string) error {
	switch problem := problemIn(err); {
	case problem.Code == protocol.CodeReceiptPruned:
		return &UnknownOutcome{Cause: err}
	case err != nil && answer.arrived && !isVerdict(problem):
		return &UnknownOutcome{Key: key, Cause: err}
	}
	return err
}

// isVerdict reports whether the server looked up the request's key before it refused.
func isVerdict(problem *protocol.Problem) bool {
	switch problem.Status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusPreconditionFailed, http.StatusUnprocessableEntity:
		return problem.Code != protocol.CodeResetRequired
	}
	return problem.Code == protocol.CodeScriptFailed
}
