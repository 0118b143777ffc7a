package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/testcluster"
)

func TestDataCommands(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{Nodes: 1, Shards: 1})
	_, err := cluster.Deploy(t.Context(), 0, map[string]string{
		"app.yaml":     "game: catalog.yaml\ncollections: {notes: {}, tasks: {schema: {required: [title]}}}",
		"catalog.yaml": "currencies: [gold]\nevents: [seen]\ncheck_in: [{currencies: {gold: 5}}]",
	})
	if err != nil {
		t.Fatal(err)
	}
	flags := []string{"--url", cluster.URLs()[0], "--token-file", tempFile(t, cluster.AdminToken())}
	expect := func(t *testing.T, out, failure string, args ...string) {
		t.Helper()
		got := runCommand(t, append(args, flags...)...)
		if !strings.Contains(got.Out, out) || !strings.Contains(got.Err, failure) || failure == "" && got.Err != "" {
			t.Errorf("%v: got %+v, want %q and the error %q", args, got, out, failure)
		}
	}

	t.Run("put, get and call", func(t *testing.T) {
		expect(t, `"status":"applied"`, "", "put", "s", "notes", "a/b", `{"t":"\u001b[2J\u009b"}`, "--if-version", "0")
		expect(t, `{"collection":"notes","entity":"a/b","version":1,"fields":{"t":"\u001b[2J\u009b"}}`, "", "get", "s", "notes", "a/b")
		expect(t, "", "revision_mismatch", "put", "s", "notes", "a/b", `{}`, "--if-version", "7")
		expect(t, "", "must be a JSON object", "put", "s", "notes", "a", `[]`)
		expect(t, "", "404", "get", "s", "notes", "none")
		expect(t, `"replayed":false`, "", "call", "s", "engagement/check_in", "--key", "k")
		expect(t, `"replayed":true`, "", "call", "s", "engagement/check_in", "--key", "k")
		expect(t, `{"schema":1,"projections":[{`, "", "call", "s", "player/sync")
		expect(t, `"count":1`, "", "call", "s", "engagement/track", `{"event":"seen"}`)
	})

	const first, second = `{"collection":"notes","entity":"a","fields":{"n":9007199254740993,"x":0.1234567890123456789}}`,
		`{"collection":"tasks","entity":"b","fields":{"title":"é"}}`

	t.Run("an empty export says so", func(t *testing.T) {
		var out, notes strings.Builder
		err := run(t.Context(), append([]string{"export", "misspelt"}, flags...), &console{out: &out, err: &notes})
		if err != nil || out.Len() > 0 || !strings.Contains(notes.String(), "no such records") {
			t.Errorf("got %q, the notes %q and the error %v", &out, &notes, err)
		}
	})

	t.Run("an export imports to the same records, however often", func(t *testing.T) {
		expect(t, "2 written, 0 unchanged", "", "import", "one", tempFile(t, "\ufeff"+second+"\r\n\r\n"+first))
		exported := runCommand(t, append([]string{"export", "one"}, flags...)...)
		if want := (outcome{Out: first + "\n" + second + "\n"}); exported != want {
			t.Fatalf("got %+v, want %+v", exported, want)
		}
		file := tempFile(t, exported.Out)
		expect(t, "0 written, 2 unchanged", "", "import", "one", file)
		expect(t, "", "", "put", "one", "notes", "a", `{"other":1}`)
		remove := testcluster.Request{Method: "DELETE", Path: testcluster.SpacePath("one", "records", "tasks", "b")}
		if _, err := cluster.Send(t.Context(), 0, remove); err != nil {
			t.Fatal(err)
		}
		expect(t, "2 written, 0 unchanged", "", "import", "one", file)
		expect(t, exported.Out, "", "export", "one")
	})

	t.Run("an import names the line of a bad record", func(t *testing.T) {
		expect(t, "", "line 3: each line", "import", "two", tempFile(t, first+"\n\n{oops"))
		expect(t, "", "line 2: notes/a is on line 1", "import", "two", tempFile(t, first+"\n"+first))
		var out, notes strings.Builder
		in := strings.NewReader(first + "\n" + strings.Replace(second, "title", "name", 1))
		err := run(t.Context(), append([]string{"import", "two", "-"}, flags...), &console{in: in, out: &out, err: &notes})
		if err == nil || out.String() != "1 written, 0 unchanged, 1 refused\n" || !strings.HasPrefix(notes.String(), "line 2: tasks/b: ") {
			t.Errorf("got %q, %q and the error %v", out.String(), notes.String(), err)
		}
		expect(t, "1 written, 1 unchanged", "", "import", "two", tempFile(t, first+"\n"+second))
	})

	t.Run("watch prints the records, and then each change", func(t *testing.T) {
		expect(t, "", "", "put", "three", "notes", "a", `{"v":1}`)
		ctx, cancel := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		go func() {
			writer.CloseWithError(run(ctx, append([]string{"watch", "three", "notes"}, flags...), &console{out: writer, err: io.Discard}))
		}()
		lines := bufio.NewScanner(reader)
		next := func(want string) {
			t.Helper()
			if lines.Scan(); lines.Text() != want || lines.Err() != nil {
				t.Errorf("got %q and the error %v, want %q", lines.Text(), lines.Err(), want)
			}
		}
		next(`{"collection":"notes","entity":"a","fields":{"v":1},"version":1}`)
		expect(t, "", "", "put", "three", "notes", "a", `{"v":2}`)
		next(`{"collection":"notes","entity":"a","fields":{"v":2},"version":2}`)
		cancel()
		next("")
	})
}
