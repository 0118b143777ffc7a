package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/units"
)

// outcome is a command's standard output, and the message it failed with.
type outcome struct{ Out, Err string }

func runCommand(t *testing.T, args ...string) outcome {
	t.Helper()
	var out, notes strings.Builder
	if err := run(t.Context(), args, &console{in: strings.NewReader(""), out: &out, err: &notes}); err != nil {
		return outcome{out.String(), err.Error()}
	}
	return outcome{Out: out.String()}
}

func tempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func identityOf(t *testing.T, secretFile, token string) *auth.Identity {
	t.Helper()
	ring, err := secret.Load(secretFile)
	if err != nil {
		t.Fatal(err)
	}
	verifier, err := auth.NewVerifier(t.Context(), auth.Config{Cluster: ring})
	if err != nil {
		t.Fatal(err)
	}
	id, err := verifier.Verify(t.Context(), strings.TrimSpace(token))
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestTokenFromFlagsAndEnvironment(t *testing.T) {
	secretFile := tempFile(t, runCommand(t, "secret").Out)
	t.Setenv("SYNOD_SECRET_FILE", secretFile)
	t.Setenv("SYNOD_TTL", "30d")
	t.Setenv("SYNOD_ACTOR", "overridden")
	t.Setenv("SYNOD_VERSION", "1.2.3")
	t.Setenv("SYNOD_PORT", "tcp://127.0.0.1:7400") // as Kubernetes sets it for a service named synod
	got := runCommand(t, "token", "--actor", "ana", "--space", "a,b", "--space", "c/*", "--role", "server",
		"--integration", "web", "--may", "backup,status")
	if got.Err != "" {
		t.Fatal(got.Err)
	}
	want := &auth.Identity{
		Actor: "ana", Integration: "web", Spaces: []string{"a,b", "c/*"}, Roles: []string{"server"},
		May: []string{"backup", "status"}, Expires: time.Now().Add(30 * units.Day),
	}
	if diff := cmp.Diff(want, identityOf(t, secretFile, got.Out),
		cmpopts.IgnoreFields(auth.Identity{}, "Claims"), cmpopts.EquateApproxTime(time.Minute)); diff != "" {
		t.Error(diff)
	}
}

func TestBadCommandLines(t *testing.T) {
	token := "token --secret-file " + tempFile(t, secret.New())
	for line, want := range map[string]string{
		token:                                "missing flags: --actor=NAME (see synod token --help)",
		token + " --actor a --ttl 0s":        "--ttl must be at least 1s",
		token + " --actor a --ttl 5":         `--ttl: "5" is not a duration such as 90s, 12h or 30d (see synod token --help)`,
		token + " --actor a --may all":       `"all" is no part of the admin API, which has backup, deploy and status`,
		token + " --actor ..":                `the actor may not be ".."`,
		"dev --nodes 0":                      "dev: --nodes must be from 1 to 32 (see synod dev --help)",
		"dev --port 65534":                   "dev: --port must be from 1 to 65533 (see synod dev --help)",
		"status --url 127.0.0.1:7400":        "--url must look like http://127.0.0.1:7400 or https://synod.example.com",
		"token --actor a --secret-file gone": "secret file gone: no such file or directory",
	} {
		if diff := cmp.Diff(outcome{Err: want}, runCommand(t, strings.Fields(line)...)); diff != "" {
			t.Errorf("%s: %s", line, diff)
		}
	}
}

func TestHelpAndVersionAsCommands(t *testing.T) {
	for line, want := range map[string]string{
		"": "--help", "help": "--help", "help version": "--help", "help deploy": "deploy --help",
		"version": "--version", "deploy help": "deploy help",
	} {
		if got := strings.Join(asFlags(strings.Fields(line)), " "); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	empty, file := t.TempDir(), tempFile(t, "a.b.c")
	lost := filepath.Join(empty, "none", "b")
	for want, args := range map[string][]string{
		"the folder " + empty + " has no app.yaml":                                {"deploy", empty},
		file + " is a file: give the app's folder, such as " + filepath.Dir(file): {"deploy", file},
		"cannot write " + lost + ": no such file or directory":                    {"backup", lost, "--token-file", file},

		`player/grant: this token may not call "player/grant": it lacks the role "server" (403 forbidden); --role gives the caller a role`: {
			"try", "../../examples/apps/game", "player/grant",
		},
	} {
		if diff := cmp.Diff(outcome{Err: want}, runCommand(t, args...)); diff != "" {
			t.Error(diff)
		}
	}
}
