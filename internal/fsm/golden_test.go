package fsm_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/raft"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/spacetest"
)

var rewrite = flag.Bool("rewrite", false, "write the golden log and its checksums anew")

const (
	// goldenLog has one encoded entry a line, in hexadecimal.
	goldenLog  = "testdata/golden.log.gz"
	goldenSums = "testdata/golden.sums"
	// goldenScript is how the log begins. A random workload follows.
	goldenScript = "testdata/golden.txt"
)

// wording may change freely, unless it is stored: the state's sum covers that.
var wording = regexp.MustCompile(`"(message|detail)":"(\\.|[^"\\])*"`)

// The log is stored as bytes, so this fails if any change, in Synod or in a
// library, gives an old entry a new result. Replicas that ran the two versions
// would drift apart: such a change needs a new fsm.Logic that leaves this log's
// results alone. Use -rewrite only to make the log cover more.
func TestGoldenLog(t *testing.T) {
	if *rewrite {
		writeGoldenLog(t)
	}
	shard := spacetest.Open(t, spacetest.Options{CacheBytes: 1 << 20})
	entries, replies := readGoldenLog(t), sha256.New()
	var got []string
	for i, data := range entries {
		index := fsm.FoundingIndex + 1 + uint64(i)
		results, _ := shard.FSM.Apply(&raft.Log{Index: index, Term: 1, Data: data}).([]any)
		expect.Must(t, shard.Failure)
		fmt.Fprintln(replies, wording.ReplaceAllString(fmt.Sprint(spell(results)), ""))
		// Sums along the way show about where a difference begins.
		if index%10 == 0 || i == len(entries)-1 {
			got = append(got, fmt.Sprintf("entry %d state %x replies %.8x\n", index, export(t, shard, io.Discard), replies.Sum(nil)))
		}
	}
	if *rewrite {
		expect.Must(t, os.WriteFile(goldenSums, []byte(strings.Join(got, "")), 0o600))
	}
	want := readText(t, goldenSums)
	for _, line := range got {
		var same bool
		if want, same = strings.CutPrefix(want, line); !same {
			t.Fatalf("got\n%swant\n%.*s", line, len(line), want)
		}
	}
	if want != "" {
		t.Errorf("the log ends before\n%s", want)
	}
}

// This shows in words what the start of the golden log does.
func TestGoldenScript(t *testing.T) {
	spacetest.RunScripts(t, goldenScript, *rewrite)
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	expect.Must(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func readGoldenLog(t *testing.T) (entries [][]byte) {
	file, err := os.Open(goldenLog)
	expect.Must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	expect.Must(t, err)
	text, err := io.ReadAll(unzipped)
	expect.Must(t, err)
	for line := range strings.FieldsSeq(string(text)) {
		data, err := hex.DecodeString(line)
		expect.Must(t, err)
		entries = append(entries, data)
	}
	return entries
}

func writeGoldenLog(t *testing.T) {
	c := spacetest.NewClient(spacetest.Open(t, spacetest.Options{}))
	c.Play(strings.Replace(readText(t, goldenScript), "\n== ", "\n# ", 1))
	workload := spacetest.NewWorkload(c, rand.New(rand.NewPCG(1, 0)))
	for range 150 {
		c.Append(append(commands(t, c, workload.Next()), commands(t, c, workload.Next())...)...)
	}
	file, err := os.Create(goldenLog)
	expect.Must(t, err)
	zipped := gzip.NewWriter(file)
	for _, log := range c.Log {
		fmt.Fprintf(zipped, "%x\n", log.Data)
	}
	expect.Must(t, zipped.Close())
	expect.Must(t, file.Close())
}
