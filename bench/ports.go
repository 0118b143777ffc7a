package main

import (
	"context"
	"fmt"
	"io"
	"net"
)

// freeAddresses returns sets of loopback addresses, each with one for every
// node. All differ, and were free for both TCP and UDP a moment ago.
func freeAddresses(ctx context.Context, sets, nodes int) ([][]string, error) {
	const spareAttempts = 100
	// Each port is held until all are chosen, or one could be given out twice.
	var held []io.Closer
	defer func() {
		for _, socket := range held {
			_ = socket.Close()
		}
	}()
	var config net.ListenConfig
	addresses := make([][]string, sets)
	for found := 0; found < sets*nodes; {
		tcp, err := config.Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, fmt.Errorf("find a free port: %w", err)
		}
		held = append(held, tcp)
		udp, err := config.ListenPacket(ctx, "udp", tcp.Addr().String())
		if err != nil {
			if len(held) > 2*found+spareAttempts {
				return nil, fmt.Errorf("find a free port: %w", err)
			}
			continue
		}
		held = append(held, udp)
		addresses[found%sets] = append(addresses[found%sets], tcp.Addr().String())
		found++
	}
	return addresses, nil
}
