//go:build linux

package netns

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/nemesis"
)

const (
	// gateway is the sandbox's own address. Those after it are the nodes'.
	gateway = "198.18.0.1"
	// delayTable routes everything to the delay line.
	delayTable = 100
	// lossOdds lets most handshakes through, which take a few packets.
	lossOdds = 12
)

// router joins the nodes, each by a link of its own. It forwards what they send
// each other, so faults are applied here. Clients run in it, and meet none.
type router struct {
	line *delayLine

	mu        sync.Mutex
	addresses []netip.Addr
	last      netip.Addr
	links     []nemesis.Link
	// lossy says that replies between nodes are being dropped.
	lossy, delaying bool
}

func newRouter(nodes int) (r *router, err error) {
	r = &router{last: netip.MustParseAddr(gateway)}
	// Packets come back from the delay line on another link than their sender's.
	for name, value := range map[string]string{"ip_forward": "1", "conf/all/rp_filter": "0", "conf/default/rp_filter": "0"} {
		if err := os.WriteFile("/proc/sys/net/ipv4/"+name, []byte(value), 0); err != nil {
			return nil, err
		}
	}
	if r.line, err = newDelayLine(); err != nil {
		return nil, err
	}
	lines := []string{"link set lo up", "address add " + gateway + "/32 dev lo", "link set " + delayLink + " up",
		fmt.Sprintf("route add default dev %s table %d", delayLink, delayTable)}
	for node := range nodes {
		name := testcluster.Name(node)
		lines = append(lines, "netns add "+name, "link add name "+name+" type veth peer name eth0 netns "+name, "link set "+name+" up")
		r.last = r.last.Next()
		r.addresses = append(r.addresses, r.last)
	}
	err = script(lines, "ip", "-batch", "-")
	for node := 0; node < nodes && err == nil; node++ {
		err = r.plugIn(node)
	}
	return r, err
}

// plugIn gives a node's namespace its present address.
func (r *router) plugIn(node int) error {
	name, address := testcluster.Name(node), r.addresses[node].String()
	inside := []string{"link set lo up", "link set eth0 up", "address flush dev eth0",
		"address add " + address + " peer " + gateway + " dev eth0", "route replace default via " + gateway}
	outside := []string{"route replace " + address + " dev " + name + " src " + gateway, "neighbour flush dev " + name}
	return errors.Join(script(inside, "ip", "-netns", name, "-batch", "-"), script(outside, "ip", "-batch", "-"))
}

func (r *router) address(node int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.addresses[node].String()
}

// change makes an edit, and brings the kernel in line with it.
func (r *router) change(edit func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := edit(); err != nil {
		return err
	}
	return errors.Join(r.filter(), r.divert())
}

func (r *router) filter() error {
	rules := []string{"flush ruleset", "add table ip faults", "add chain ip faults forward { type filter hook forward priority 0; }"}
	for _, link := range r.links {
		if link.Delay == 0 {
			rules = append(rules, fmt.Sprintf("add rule ip faults forward ip saddr %s ip daddr %s drop", r.addresses[link.From], r.addresses[link.To]))
		}
	}
	if r.lossy {
		// The reset goes to the node that replied, and from there to the caller.
		rules = append(rules, fmt.Sprintf("add rule ip faults forward tcp sport %s tcp flags & psh != 0 numgen random mod %d == 0 reject with tcp reset", peerPort, lossOdds))
	}
	return script(rules, "nft", "-f", "-")
}

// divert sends packets through the delay line only while some are to be delayed.
func (r *router) divert() error {
	delays := map[route]time.Duration{}
	for _, link := range r.links {
		delays[route{r.addresses[link.From], r.addresses[link.To]}] = link.Delay
	}
	r.line.delays.Store(&delays)
	wanted := slices.ContainsFunc(r.links, func(link nemesis.Link) bool { return link.Delay > 0 })
	if wanted == r.delaying {
		return nil
	}
	r.delaying = wanted
	var lines []string
	for node := range r.addresses {
		lines = append(lines, fmt.Sprintf("rule %s iif %s table %d", map[bool]string{true: "add", false: "del"}[wanted], testcluster.Name(node), delayTable))
	}
	return script(lines, "ip", "-batch", "-")
}
