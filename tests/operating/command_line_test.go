//go:build unix

package operating

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
	"github.com/synodsync/synod/protocol"
)

// operator runs synod's commands against one node.
type operator struct {
	t     *testing.T
	flags []string
}

func newOperator(t *testing.T, url, token string) operator {
	tokenFile := filepath.Join(t.TempDir(), "token")
	expect.Must(t, os.WriteFile(tokenFile, []byte(token), 0o600))
	return operator{t, []string{"--url", url, "--token-file", tokenFile}}
}

func (o operator) run(input []byte, args ...string) (output []byte, notes string, err error) {
	command := process.Command(o.t.Context(), slices.Concat([]string{process.Binary(o.t)}, args, o.flags)...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err = command.Output()
	return output, stderr.String(), err
}

func (o operator) succeeds(input []byte, args ...string) []byte {
	o.t.Helper()
	output, notes, err := o.run(input, args...)
	if err != nil {
		o.t.Fatalf("%v: %v: %s", args, err, notes)
	}
	return output
}

func (o operator) fails(want string, args ...string) {
	o.t.Helper()
	_, notes, err := o.run(nil, args...)
	if expect.Contains(o.t, notes, want); err == nil {
		o.t.Fatalf("%v succeeded", args)
	}
}

func TestBackupAndRestoreCommands(t *testing.T) {
	t.Parallel()
	old, c := testcluster.Start(t, testcluster.Options{Nodes: 1}), testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 3})
	want := fill(t, old.Client, 0, "a", 256<<10)
	backer := newOperator(t, old.Node(0).URL(), old.Token(auth.Identity{Actor: "cron", May: []string{auth.PartBackup}}))
	admin := newOperator(t, c.Node(0).URL(), c.AdminToken())
	path := filepath.Join(t.TempDir(), "backup")
	backer.succeeds(nil, "backup", path)
	backer.fails("403 forbidden", "restore", path)
	expect.Contains(t, string(admin.succeeds(nil, "restore", "--check", path)), "The backup is whole")

	piped := backer.succeeds(nil, "backup", "-")
	damaged := bytes.Clone(piped)
	damaged[len(damaged)*9/10] ^= 1
	expect.Must(t, os.WriteFile(path+".damaged", damaged, 0o600))
	admin.fails("the backup is damaged", "restore", path+".damaged")
	same(t, "spaces after a damaged file", 0, len(must.Call[protocol.Spaces](t, c.Client, 0, testcluster.Request{Path: "/v1/spaces"}).Spaces))

	expect.Contains(t, string(admin.succeeds(piped, "restore", "-")), "Restored 12 spaces")
	admin.fails("409 not_empty", "restore", path)
	intact(t, c.Client, 0, want)
}

func TestDrainCommandMayAskTheNodeThatItDrains(t *testing.T) {
	t.Parallel()
	c := testcluster.Start(t, testcluster.Options{Nodes: 4})
	awaitSettled(t, c.Client, 0, 1, 2, 3)
	expect.Contains(t, string(newOperator(t, c.Node(0).URL(), c.AdminToken()).succeeds(nil, "drain", "n1")), "n1 is out of the cluster")
	expect.Must(t, c.Node(0).Stop())
	awaitSettled(t, c.Client, 1, 2, 3)
	admin := newOperator(t, c.Node(1).URL(), c.AdminToken())
	admin.succeeds(nil, "drain", "n1", "--if-exists")
	admin.fails("add a node first", "drain", "n2")
}
