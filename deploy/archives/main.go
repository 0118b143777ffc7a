// Command archives builds Synod's downloads: an archive for each platform, with
// the binary, the licence and the README, and SHA256SUMS.
//
// The same commit and toolchain give the same bytes, on any machine.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/synodsync/synod/deploy/release"
)

const allPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"

func main() {
	source := flag.String("source", "..", "the root of the repository")
	platforms := flag.String("platforms", allPlatforms, "the platforms, with commas")
	out := flag.String("o", "dist", "the folder to write to")
	flag.Parse()
	if err := build(*source, strings.Split(*platforms, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "archives:", err)
		os.Exit(1)
	}
}

func build(source string, platforms []string, out string) error {
	var texts []file
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(filepath.Join(source, name))
		if err != nil {
			return err
		}
		texts = append(texts, file{name, 0o644, text})
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		if system == "" || arch == "" {
			return fmt.Errorf("a platform looks like linux/amd64, not %q", platform)
		}
		binary, err := release.Compile(source, system, arch)
		if err != nil {
			return fmt.Errorf("compile for %s: %w", platform, err)
		}
		name, archive, err := pack(system, arch, binary, texts)
		if err != nil {
			return fmt.Errorf("pack for %s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Printf("%s, %.1f MiB\n", name, float64(len(archive))/(1<<20))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}
