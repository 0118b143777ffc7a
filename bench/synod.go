package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/goccy/go-json"
)

func synodSystem(binary string) system {
	return system{
		name: subject, title: "Synod",
		terms: "default flags, plain HTTP/1.1 with ordinary tokens. A write is a `create` or `update` mutation, a watch is a stream of pages, and a purchase is a command with a key.",
		start: func(ctx context.Context, procs *processes, flags []string) (cluster, error) {
			return startSynod(ctx, binary, procs, flags)
		},
	}
}

type synodCluster struct {
	names     []string
	addresses []string
	tokens    synodTokens
	replays   atomic.Int64
}

// synodTokens has a reader who is not the writer, because a writer's feed also
// carries its own results, which a peer's feed has no counterpart to.
type synodTokens struct {
	writer, reader, admin string
}

func startSynod(ctx context.Context, binary string, procs *processes, flags []string) (cluster, error) {
	secretFile := filepath.Join(procs.dir, "secret")
	tokens, err := makeCredentials(ctx, binary, secretFile)
	if err != nil {
		return nil, err
	}
	addresses, err := freeAddresses(ctx, 3, procs.count)
	if err != nil {
		return nil, err
	}
	c := &synodCluster{addresses: addresses[0], tokens: tokens}
	peer, gossip := addresses[1], addresses[2]
	for node := range procs.count {
		c.names = append(c.names, nodeName(node))
	}
	for node, name := range c.names {
		args := []string{"serve", "--name", name,
			"--data-dir", procs.dataDir(node), "--secret-file", secretFile,
			"--http", c.addresses[node], "--peer", peer[node], "--gossip", gossip[node],
			"--join", strings.Join(gossip, ","), "--founders", strings.Join(c.names, ",")}
		if err := procs.launch(ctx, binary, append(args, flags...)...); err != nil {
			return nil, err
		}
	}
	return c, procs.await(ctx, func(ctx context.Context, node int) error {
		if err := c.get(ctx, node, "/readyz", "", nil); err != nil {
			return err
		}
		return c.checkSettled(ctx, node)
	})
}

// makeCredentials writes a new secret to secretFile, and signs tokens with it.
func makeCredentials(ctx context.Context, binary, secretFile string) (tokens synodTokens, err error) {
	secret, err := commandOutput(ctx, binary, "secret")
	if err != nil {
		return tokens, err
	}
	if err := os.WriteFile(secretFile, []byte(secret+"\n"), 0o600); err != nil {
		return tokens, err
	}
	sign := func(actor, grant string) (string, error) {
		return commandOutput(ctx, binary, "token", "--secret-file", secretFile, "--actor", actor, grant)
	}
	const spaces = "--space=" + spacePrefix + "*"
	if tokens.writer, err = sign("writer", spaces); err != nil {
		return tokens, err
	}
	if tokens.reader, err = sign("reader", spaces); err != nil {
		return tokens, err
	}
	tokens.admin, err = sign("admin", "--admin")
	return tokens, err
}

func commandOutput(ctx context.Context, binary string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w %s", binary, args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(output)), nil
}

func (c *synodCluster) connect(ctx context.Context, node int) (client, error) {
	conn := &httpConn{address: c.addresses[node]}
	// A node soon closes a connection that has never made a request.
	if err := conn.call(ctx, http.MethodGet, "/healthz", "", nil, nil); err != nil {
		return nil, err
	}
	return &synodClient{conn: conn, tokens: c.tokens, replays: &c.replays}, nil
}

func (c *synodCluster) deploy(ctx context.Context, files map[string]string) error {
	body, err := json.Marshal(map[string]map[string]string{"files": files})
	if err != nil {
		return err
	}
	conn := httpConn{address: c.addresses[0]}
	defer conn.close()
	return conn.call(ctx, http.MethodPut, "/v1/app", c.tokens.admin, body, nil)
}

func (c *synodCluster) get(ctx context.Context, node int, path, token string, result any) error {
	conn := httpConn{address: c.addresses[node]}
	defer conn.close()
	return conn.call(ctx, http.MethodGet, path, token, nil, result)
}
