//go:build unix

package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Command returns a command that sees none of the caller's SYNOD_ variables,
// which would pass for flags. On Linux it cannot outlive this process.
func Command(ctx context.Context, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "SYNOD_") })
	cmd.SysProcAttr = childAttributes()
	return cmd
}

// Build compiles synod to path. The working folder must be within the module.
func Build(ctx context.Context, path string) error {
	output, err := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", path, "github.com/synodsync/synod/cmd/node").CombinedOutput()
	if err != nil {
		return fmt.Errorf("build synod: %w\n%s", err, output)
	}
	return nil
}
