//go:build outside

package client_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synodsync/synod/internal/expect"
)

// TestAnotherModuleGetsTheClientFromGit builds the committed client as a stranger would.
func TestAnotherModuleGetsTheClientFromGit(t *testing.T) {
	const module = "github.com/synodsync/synod"
	checkout, err := filepath.Abs("..")
	expect.Must(t, err)
	dir := t.TempDir()
	run := func(args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir = dir
		command.Env = append(os.Environ(), "GOWORK=off", "GOPRIVATE="+module, "GIT_ALLOW_PROTOCOL=file",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+checkout+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	expect.Must(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(`package main

import "`+module+`/client"

func main() {
	c, _ := client.New(client.Config{Nodes: []string{"http://unused.invalid"}, Token: client.StaticToken("")})
	space, _ := c.Open("s", "s.db", client.Options{Manual: true})
	space.Create("notes", "n", map[string]any{"title": "Milk"})
	space.Subscribe("notes", func(changes []client.Change) { print(string(changes[0].Fields)) })
}
`), 0o600))
	run("go", "mod", "init", "example.com/outside")
	run("go", "get", module+"@"+run("git", "-C", checkout, "rev-parse", "HEAD"))
	equal(t, run("go", "run", "-mod=mod", "."), `{"title":"Milk"}`)
	for path := range strings.Lines(run("go", "list", "-deps", ".")) {
		if strings.Contains(path, "raft") || strings.Contains(path, "pebble") || strings.Contains(path, module+"/internal") {
			t.Errorf("the client compiles %s", path)
		}
	}
}
