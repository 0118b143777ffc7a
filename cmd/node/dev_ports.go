package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"
)

const (
	loopback        = "127.0.0.1"
	anyLoopbackPort = loopback + ":0"
	maxPortAttempts = 100
)

// planDevNodes names the nodes and finds their addresses. It tries the HTTP
// ports too, or another program's /readyz could pass for a node's.
func planDevNodes(ctx context.Context, count, firstPort int) ([]*devNode, error) {
	var ports heldPorts
	defer ports.release()
	nodes := make([]*devNode, count)
	for i := range nodes {
		node := &devNode{name: "n" + strconv.Itoa(i+1), http: net.JoinHostPort(loopback, strconv.Itoa(firstPort+i))}
		if _, err := ports.holdTCP(ctx, node.http); err != nil {
			return nil, fmt.Errorf("%s cannot start: %w; choose another --port", node.name, err)
		}
		nodes[i] = node
	}
	for _, node := range nodes {
		if err := ports.assign(ctx, node); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// reclaimPorts readies a stopped node's addresses for a restart.
func reclaimPorts(ctx context.Context, node *devNode) error {
	var ports heldPorts
	defer ports.release()
	if _, err := ports.holdTCP(ctx, node.http); err != nil {
		return err
	}
	return ports.assign(ctx, node)
}

// heldPorts keeps ports open until all are chosen, so that none is chosen twice.
type heldPorts struct {
	config  net.ListenConfig
	sockets []io.Closer
}

// assign gives node peer and gossip addresses, keeping those it has if they
// are still free.
func (p *heldPorts) assign(ctx context.Context, node *devNode) (err error) {
	if node.peer, err = p.holdFree(ctx, node.peer); err != nil {
		return err
	}
	node.gossip, err = p.holdFree(ctx, node.gossip)
	return err
}

// holdFree returns an address that is free for both TCP and UDP, as gossip needs.
func (p *heldPorts) holdFree(ctx context.Context, preferred string) (address string, err error) {
	if preferred != "" {
		if address, err = p.holdBoth(ctx, preferred); err == nil {
			return address, nil
		}
	}
	for range maxPortAttempts {
		if address, err = p.holdBoth(ctx, anyLoopbackPort); err == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("find a free port: %w", err)
}

func (p *heldPorts) holdBoth(ctx context.Context, address string) (string, error) {
	address, err := p.holdTCP(ctx, address)
	if err != nil {
		return "", err
	}
	socket, err := p.config.ListenPacket(ctx, "udp", address)
	if err != nil {
		return "", err
	}
	p.sockets = append(p.sockets, socket)
	return address, nil
}

func (p *heldPorts) holdTCP(ctx context.Context, address string) (string, error) {
	listener, err := p.config.Listen(ctx, "tcp", address)
	if err != nil {
		return "", err
	}
	p.sockets = append(p.sockets, listener)
	return listener.Addr().String(), nil
}

func (p *heldPorts) release() {
	for _, socket := range p.sockets {
		_ = socket.Close()
	}
}
