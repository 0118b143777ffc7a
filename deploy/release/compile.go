// Package release compiles synod as the image and the archives ship it: static,
// stripped, and with no path of the machine that built it.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Compile returns the binary for one platform. source is the repository's root.
func Compile(source, system, arch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "synod-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "synod")
	command := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/node")
	command.Dir, command.Stderr = source, os.Stderr
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if err := command.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}
