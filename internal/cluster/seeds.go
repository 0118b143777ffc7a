package cluster

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/synodsync/synod/internal/wait"
)

// A node calls on its seeds for ever, since memberlist never mends a long
// partition by itself. It calls often while a node is missing.
const (
	eagerSeeding = 200 * time.Millisecond
	calmRounds   = 25
	// refusedRounds is how long a lone node lets seeds refuse its secret. It may
	// be they who are wrong, and a node with the right one may be about to start.
	refusedRounds = 12
)

// memberlist has no error value for this.
const undecryptable = "no installed keys could decrypt"

// keepGossiping keeps the node in touch with its seeds and up to date with its
// secrets, until it closes.
func (n *Node) keepGossiping() {
	tried := sync.OnceFunc(func() { close(n.gossip.tried) })
	generation, refusals := n.config.Secrets.Generation(), 0
	for round := 0; round == 0 || wait.For(n.ctx, wait.Tick(eagerSeeding)); round++ {
		if latest := n.config.Secrets.Generation(); latest != generation {
			generation = latest
			if err := n.gossip.useKeys(n.config.Secrets.Keys(gossipPurpose)); err != nil {
				n.config.Log.Error("gossip keeps its old keys", "error", err)
			}
		}
		if err := n.rememberCompany(); err != nil {
			n.fail(err)
		}
		if round%calmRounds != 0 && !n.missesSomeone() {
			continue
		}
		refuser := n.callSeeds()
		if refusals++; refuser == "" {
			refusals = 0
		}
		if refuser == "" || len(n.gossip.others()) > 0 {
			tried()
		}
		if refusals == refusedRounds {
			n.onRefusedSecret(refuser)
		}
	}
}

func (n *Node) missesSomeone() bool {
	known := n.known.Load()
	return known.directory == nil || slices.ContainsFunc(known.Members, func(m member) bool { return !n.gossip.contact(m.ID).alive })
}

// callSeeds joins each seed that is not known to be alive. It returns one that
// has another secret, if there is any.
func (n *Node) callSeeds() (refuser string) {
	seeds := slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.config.Join, n.storage.identity().Seeds))))
	for _, alive := range n.gossip.others() {
		seeds = slices.DeleteFunc(seeds, func(seed string) bool { return seed == alive.gossip })
	}
	refusals := make(chan string, len(seeds))
	for _, seed := range seeds {
		// Join cannot be cancelled, so nothing waits for it once the node closes.
		go func() {
			if _, err := n.gossip.list.Join([]string{seed}); err == nil || !strings.Contains(err.Error(), undecryptable) {
				seed = ""
			}
			refusals <- seed
		}()
	}
	for range seeds {
		select {
		case seed := <-refusals:
			refuser = max(refuser, seed)
		case <-n.ctx.Done():
		}
	}
	return refuser
}

// onRefusedSecret stops a node that nobody has accepted with this secret. One
// that has been in its cluster with it carries on: the other node is wrong.
func (n *Node) onRefusedSecret(refuser string) {
	proven := n.storage.identity().Secrets
	if len(n.gossip.others()) > 0 || slices.ContainsFunc(n.secretPrints(), func(print string) bool { return slices.Contains(proven, print) }) {
		n.config.Log.Warn("a seed has a different cluster secret", "seed", refuser)
		return
	}
	n.fail(fmt.Errorf("wrong secret: the node at %s has a different cluster secret, and every node needs the same secret file", refuser))
}

func (n *Node) secretPrints() (prints []string) {
	for _, key := range n.config.Secrets.Keys("fingerprint") {
		prints = append(prints, hex.EncodeToString(key[:8]))
	}
	return prints
}

// rememberCompany stores where the other members are and that they accept this
// node's secrets, so that it finds them again whatever its flags say.
func (n *Node) rememberCompany() error {
	known, self := n.known.Load(), n.storage.identity()
	if known.directory == nil || len(known.Members) > 1 && len(n.gossip.others()) == 0 {
		return nil
	}
	var seeds []string
	for _, m := range known.Members {
		if address := n.gossip.contact(m.ID).gossip; address != "" && m.ID != self.ID {
			seeds = append(seeds, address)
		}
	}
	prints := n.secretPrints()
	if slices.Equal(seeds, self.Seeds) && slices.Equal(prints, self.Secrets) {
		return nil
	}
	return n.storage.amend(func(next *identity) { next.Seeds, next.Secrets = seeds, prints })
}
