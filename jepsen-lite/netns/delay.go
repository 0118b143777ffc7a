//go:build linux

package netns

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	tunDevice = "/dev/net/tun"
	delayLink = "delay"
	// A route drops packets beyond this many, as a router's queue would.
	maxQueuedPackets = 4096
	ipHeaderBytes    = 20
)

type route struct{ from, to netip.Addr }

// delayLine is a link that gives back each packet, some time later. It stands in
// for netem, which many kernels are built without.
type delayLine struct {
	device *os.File
	delays atomic.Pointer[map[route]time.Duration]
}

type packet struct {
	data []byte
	due  time.Time
}

func newDelayLine() (*delayLine, error) {
	fd, err := unix.Open(tunDevice, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", tunDevice, err)
	}
	request, err := unix.NewIfreq(delayLink)
	if err == nil {
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		err = unix.IoctlIfreq(fd, unix.TUNSETIFF, request)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("make the delay line: %w", err), unix.Close(fd))
	}
	line := &delayLine{device: os.NewFile(uintptr(fd), tunDevice)}
	line.delays.Store(new(map[route]time.Duration))
	go line.take()
	return line, nil
}

// take queues packets by route, which keeps their order, until the device is closed.
func (l *delayLine) take() {
	queues := map[route]chan packet{}
	defer func() {
		for _, queue := range queues {
			close(queue)
		}
	}()
	for buffer := make([]byte, 1<<16); ; {
		size, err := l.device.Read(buffer)
		if err != nil {
			return
		}
		if version := buffer[0] >> 4; size < ipHeaderBytes || version != 4 {
			continue
		}
		way := route{netip.AddrFrom4([4]byte(buffer[12:])), netip.AddrFrom4([4]byte(buffer[16:]))}
		if queues[way] == nil {
			queues[way] = make(chan packet, maxQueuedPackets)
			go l.giveBack(queues[way])
		}
		select {
		case queues[way] <- packet{slices.Clone(buffer[:size]), time.Now().Add((*l.delays.Load())[way])}:
		default:
		}
	}
}

func (l *delayLine) giveBack(queue <-chan packet) {
	for p := range queue {
		time.Sleep(time.Until(p.due))
		// One that cannot be written is one more lost packet.
		_, _ = l.device.Write(p.data)
	}
}
