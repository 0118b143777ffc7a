//go:build unix

package process

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// Ports come in blocks from below the range that systems give out for port 0
// and for outgoing connections, so a stopped node's stay free. A block belongs
// to whoever listens on its first port, which keeps test processes apart.
const (
	lowestPort      = 12000
	blocks          = 2000
	blockPorts      = 8
	maxPortAttempts = 100
)

// Ports is a run of ports that are free for TCP and UDP, from First up.
type Ports struct {
	First int
	claim net.Listener
}

// ReservePorts finds up to seven ports. Release them after use.
func ReservePorts(count int) (ports *Ports, err error) {
	if count >= blockPorts {
		return nil, fmt.Errorf("at most %d ports can be reserved together", blockPorts-1)
	}
	for range maxPortAttempts {
		ports = &Ports{First: lowestPort + rand.IntN(blocks)*blockPorts + 1}
		if ports.claim, err = net.Listen("tcp", ports.address(loopback, -1)); err != nil {
			continue
		}
		for i := 0; i < count && err == nil; i++ {
			err = probe(ports.address(loopback, i))
		}
		if err == nil {
			return ports, nil
		}
		ports.Release()
	}
	return nil, fmt.Errorf("find free ports: %w", err)
}

func probe(address string) error {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	udp, err := net.ListenPacket("udp", address)
	if err == nil {
		err = udp.Close()
	}
	return errors.Join(err, tcp.Close())
}

func (p *Ports) address(host string, i int) string {
	return net.JoinHostPort(host, strconv.Itoa(p.First+i))
}

// Release lets others reserve the ports.
func (p *Ports) Release() { _ = p.claim.Close() }
