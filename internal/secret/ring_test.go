package secret

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	first  = "first-first-first-first-first-first"
	second = "second-second-second-second-second"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func texts(r *Ring) []string {
	var out []string
	for _, s := range r.Secrets() {
		out = append(out, string(s))
	}
	return out
}

func TestLoadReadsFilesAsEditorsSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"clean":            first + "\n" + second + "\n",
		"no final newline": first + "\n" + second,
		"CRLF":             first + "\r\n" + second + "\r\n",
		"CR":               first + "\r" + second,
		"byte-order mark":  "\ufeff" + first + "\n" + second,
		"joined with cat":  "\ufeff" + first + "\r\n\ufeff" + second + "\r\n",
		"blank and padded": "\n \n\t" + first + "  \n\n\u00a0" + second + "\t\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "secret")
			writeFile(t, path, content)
			ring, err := Load(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff([]string{first, second}, texts(ring)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	const utf16 = "is UTF-16, as Windows PowerShell's > writes it; save it as UTF-8"
	wide := strings.Join(strings.Split(first, ""), "\x00")
	for _, c := range []struct{ name, content, want string }{
		{"empty", "", "holds no secret; `synod secret` prints one"},
		{"blank", "\ufeff\r\n \n", "holds no secret; `synod secret` prints one"},
		{"short", first + "\r\n\r\n" + second[:31], "line 3 has 31 characters, and a secret needs at least 32"},
		{"short in characters", strings.Repeat("é", 16), "line 1 has 16 characters, and a secret needs at least 32"},
		{"UTF-16LE", "\xff\xfe" + wide + "\x00", utf16},
		{"UTF-16BE", "\xfe\xff\x00" + wide, utf16},
		{"UTF-16 with no mark", wide + "\x00", utf16},
		{"Latin-1", first + "\n" + second + "\xe9", "line 2 is not UTF-8 text"},
		{"binary", first + "\x01", "line 1 is not UTF-8 text"},
		{"huge", strings.Repeat("x", maxFileBytes+1), "is larger than 64 KiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "secret")
			writeFile(t, path, c.content)
			_, err := Load(path)
			if want := "secret file " + path + ": " + c.want; err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

// Nodes of different versions must derive the same keys.
func TestKeysNeverChange(t *testing.T) {
	ring := Of(first, second)
	var got []string
	for _, key := range append(ring.Keys("token"), ring.Keys("gossip")[0]) {
		got = append(got, hex.EncodeToString(key))
	}
	want := []string{
		"4ffd64cfc1659604b9fd22855ea0283f98db6039e13562d5d90d9886d5d67b71",
		"929bbbb36e7338096a2d5dbdf1f812eeb9c98c93e09f9cc0dbc30ea1b7871e7d",
		"c3aba97bb4238d46952b0ef4f5c3eebd2b15fd9b6335432c76cde7d974aca130",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNewSecretsAreLongAndDistinct(t *testing.T) {
	if a, b := New(), New(); a == b || len(a) < MinChars {
		t.Errorf("got %q and %q", a, b)
	}
}
