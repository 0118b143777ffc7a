package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/units"
)

const (
	// devActor never changes, because a mutation is replayed only for the actor
	// who first sent it.
	devActor    = "dev"
	devTokenTTL = 30 * units.Day
)

// devFolder is the folder of a dev cluster, locked against any other dev.
type devFolder struct {
	// path is absolute, so that printed commands work from anywhere.
	path string
	lock io.Closer
}

func lockDevFolder(dir string) (*devFolder, error) {
	path, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	lock, err := vfs.Default.Lock(filepath.Join(path, "dev.lock"))
	if _, cannotOpen := errors.AsType[*fs.PathError](err); cannotOpen {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is in use by another `synod dev`: stop that one, or choose another --dir and --port", path)
	}
	return &devFolder{path: path, lock: lock}, nil
}

func (f *devFolder) unlock() {
	_ = f.lock.Close() // The lock ends with the process in any case.
}

func (f *devFolder) secretFile() string         { return filepath.Join(f.path, "secret") }
func (f *devFolder) tokenFile() string          { return filepath.Join(f.path, "token") }
func (f *devFolder) countFile() string          { return filepath.Join(f.path, "nodes") }
func (f *devFolder) dataDir(node string) string { return filepath.Join(f.path, node) }

// checkNodeCount refuses other founders than the first run's. Fewer could wait
// for a majority for ever.
func (f *devFolder) checkNodeCount(count int) error {
	text, err := os.ReadFile(f.countFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	founded, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return fmt.Errorf("%s must hold the number of nodes that the cluster was founded with", f.countFile())
	}
	if founded != count {
		return fmt.Errorf("%s holds a cluster founded with --nodes %d, not %d: use that, or start afresh in another --dir",
			f.path, founded, count)
	}
	return nil
}

// prepare makes a secret if there is none, and a new admin token.
func (f *devFolder) prepare(count int) error {
	if _, err := os.Lstat(f.secretFile()); errors.Is(err, fs.ErrNotExist) {
		if err := replacePrivateFile(f.secretFile(), secret.New()); err != nil {
			return err
		}
	}
	ring, err := secret.Load(f.secretFile())
	if err != nil {
		return err
	}
	token, err := auth.Sign(ring, auth.Identity{Actor: devActor, Admin: true, Expires: time.Now().Add(devTokenTTL)})
	if err != nil {
		return err
	}
	if err := replacePrivateFile(f.tokenFile(), token); err != nil {
		return err
	}
	return replacePrivateFile(f.countFile(), strconv.Itoa(count))
}

func replacePrivateFile(path, line string) error {
	return replaceFile(path, func(out io.Writer) error {
		_, err := fmt.Fprintln(out, line)
		return err
	})
}
