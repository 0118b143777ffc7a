package testcluster

import (
	"context"
	"net"
	"slices"
	"time"

	"github.com/hashicorp/memberlist"
)

// gossipTransport is a [memberlist.Transport] whose packets stay in memory.
type gossipTransport struct{ *listener }

func (t gossipTransport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	address := t.address.(*net.TCPAddr)
	return address.IP.To4(), address.Port, nil
}

func (t gossipTransport) WriteTo(data []byte, address string) (time.Time, error) {
	now, to := time.Now(), t.network.listenerAt(address)
	if err := t.life.Err(); err != nil || to == nil {
		return now, err
	}
	if link, _ := t.network.link(direction{t.node, to.node}); !link.cut {
		packet := &memberlist.Packet{Buf: slices.Clone(data), From: t.address, Timestamp: now.Add(link.delay)}
		time.AfterFunc(link.delay, func() {
			select {
			case to.packets <- packet:
			default:
			}
		})
	}
	return now, nil
}

func (t gossipTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.life, timeout)
	defer cancel()
	return t.dial(ctx, "tcp", address)
}

func (t gossipTransport) PacketCh() <-chan *memberlist.Packet { return t.packets }

func (t gossipTransport) StreamCh() <-chan net.Conn { return t.conns }

func (t gossipTransport) Shutdown() error { return t.Close() }
