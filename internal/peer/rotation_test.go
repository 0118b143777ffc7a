package peer

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/wait"
)

func TestAConnectionEndsWithItsSecret(t *testing.T) {
	t.Parallel()
	stolen, path := secret.New(), filepath.Join(t.TempDir(), "secret")
	write := func(lines ...string) {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(stolen)
	ring, err := secret.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	go ring.Watch(t.Context(), slog.New(slog.DiscardHandler))
	p := newPair(t, echo, func(caller, callee *Config) { caller.Secrets, callee.Secrets = secret.Of(stolen), ring })
	p.connect(t)

	write(secret.New())
	for deadline := time.Now().Add(patience); ; wait.For(t.Context(), redialDelay) {
		_, err := p.call(t.Context(), MethodTerm, "")
		if err != nil && strings.Contains(err.Error(), errWrongSecret.Error()) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the holder of a removed secret still gets %v", err)
		}
	}
}
