//go:build unix

package tests

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
	"github.com/synodsync/synod/protocol"
)

func run(t *testing.T, words ...string) (output string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testcluster.Patience)
	defer cancel()
	text, err := process.Command(ctx, words...).CombinedOutput()
	return string(text), err
}

// succeed repeats a command until it succeeds, and returns its output.
func succeed(t *testing.T, words ...string) (output string) {
	t.Helper()
	if err := testcluster.Until(t.Context(), func() (err error) {
		output, err = run(t, words...)
		return err
	}); err != nil {
		t.Fatalf("%v: %v\n%s", words, err, output)
	}
	return output
}

// wantFailure runs a command that must fail, and checks its last line.
func wantFailure(t *testing.T, words []string, parts ...string) {
	t.Helper()
	output, err := run(t, words...)
	if err == nil || err.Error() != "exit status 1" {
		t.Fatalf("got %v, want exit status 1:\n%s", err, output)
	}
	output = strings.TrimSpace(output)
	expect.Contains(t, output[strings.LastIndexByte(output, '\n')+1:], parts...)
}

func TestStatusAndVerify(t *testing.T) {
	t.Parallel()
	c := process.Start(t, process.Options{Flags: []string{"--shards", "2"}})
	wantService(t, c.Client, "data", 0, 1, 2)
	synod := func(words ...string) []string {
		return append(append([]string{process.Binary(t)}, words...), "--url", c.Node(0).URL(), "--token-file", c.TokenFile)
	}

	var reported protocol.Cluster
	expect.Must(t, json.Unmarshal([]byte(succeed(t, synod("status", "--json")...)), &reported, json.RejectUnknownMembers(true)))
	expect.Equal(t, "shards", len(reported.Shards), 2)
	expect.Equal(t, "voters", reported.Shards[1].Voters, []string{"n1", "n2", "n3"})
	expect.Contains(t, succeed(t, synod("status")...), reported.ID, c.Node(2).Peer, "n1,n2,n3")
	expect.Contains(t, succeed(t, synod("verify")...), "directory: ok", "shard 0: ok", "shard 1: ok")

	expect.Must(t, c.Node(2).Stop(t.Context()))
	awaitStates(t, c.Client, 0, "n1 alive", "n2 alive", "n3 dead")
	wantFailure(t, synod("verify"), "not verified", "n3 gave no checksum")
}

func TestASecondProcessOnADataFolderIsRefused(t *testing.T) {
	t.Parallel()
	c := process.Start(t, process.Options{Nodes: 1})
	const anyPort = "127.0.0.1:0"
	second := append(c.Node(0).CommandLine(), "--http", anyPort, "--peer", anyPort, "--gossip", anyPort)
	wantFailure(t, second, c.Node(0).DataDir, "in use", "another process")
	wantService(t, c.Client, "unharmed", 0)

	expect.Must(t, c.Node(0).Stop(t.Context()))
	wantFailure(t, append(second, "--name", "n2"), "belongs to node n1")
}

func TestATakenPortIsNamed(t *testing.T) {
	t.Parallel()
	tcp := func(address string) (io.Closer, error) { return net.Listen("tcp", address) }
	udp := func(address string) (io.Closer, error) { return net.ListenPacket("udp", address) }
	for _, test := range []struct {
		use  string
		take func(string) (io.Closer, error)
	}{{"HTTP", tcp}, {"peers", tcp}, {"gossip", udp}, {"gossip", tcp}} {
		node := process.Prepare(t, process.Options{Nodes: 1}).Node(0)
		address := map[string]string{"HTTP": node.HTTP, "peers": node.Peer, "gossip": node.Gossip}[test.use]
		var taken io.Closer
		// A child that another test is starting may hold the socket that probed the port.
		must.Await(t, func() (err error) {
			taken, err = test.take(address)
			return err
		})
		wantFailure(t, node.CommandLine(), test.use, address, "address already in use")
		expect.Must(t, taken.Close())
	}
}

func TestAWrongSecretIsNamed(t *testing.T) {
	t.Parallel()
	c := process.Prepare(t, process.Options{Flags: []string{"--shards", "1"}})
	odd := c.Node(2)
	withWrongSecret := append(odd.CommandLine(), "--secret-file", writeFile(t, secret.New()))
	expect.Must(t, c.Node(0).Start(), c.Node(1).Start())
	// Alone with the odd node, either would take its own secret for the wrong one.
	must.AwaitLog(t, &c.Node(0).Log, "founder n3 to appear", 1)
	wantFailure(t, withWrongSecret, "wrong secret")

	expect.Must(t, odd.Start(), c.AwaitReady(t.Context()))
	apply(t, c.Client, odd.Index, "s", newNote("n", "kept"))
	odd.Kill()
	wantFailure(t, withWrongSecret, "wrong secret")

	expect.Must(t, odd.Start())
	wantTitle(t, c.Client, odd.Index, "s", "n", "kept")
	expect.Must(t, c.Verify(t.Context(), 0))
}
