package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A node whose files are corrupt sets them aside and comes back as a new node, to
// be filled from its peers. They are deleted only once that is done.
const (
	quarantineFolder = "corrupt"
	// condemnedFile says that the files must be set aside before they are used
	// again. It lists where the node's peers were, one a line, and ends up as seedsFile.
	condemnedFile = "condemned"
	seedsFile     = "seeds"
)

// ErrCondemned is wrapped by the failure of a node that found its data corrupt,
// and will be rebuilt from its peers when it is started again.
var ErrCondemned = errors.New("the node will be rebuilt from its peers when it starts again")

// condemn marks the data folder, if the node has peers to be rebuilt from.
func condemn(config *Config, self *identity, cause error) error {
	seeds := config.Join
	// A node that joined, or founded with others, has peers even before it has noted where.
	if self != nil && (len(self.Seeds) > 0 || self.Genesis != nil && len(self.Genesis.Members) == 1) {
		seeds = self.Seeds
	}
	if len(seeds) == 0 {
		return fmt.Errorf("%w; this node has no peers to be rebuilt from, so restore a backup into a new cluster", cause)
	}
	if err := os.WriteFile(filepath.Join(config.DataDir, condemnedFile), []byte(strings.Join(seeds, "\n")), 0o600); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w; %w", cause, ErrCondemned)
}

// setAside carries out what condemn asked for. While anything is set aside, the
// node looks for its old cluster and never founds a new one.
func setAside(config *Config) error {
	dir, aside := config.DataDir, filepath.Join(config.DataDir, quarantineFolder)
	if _, err := os.Stat(filepath.Join(dir, condemnedFile)); err == nil {
		target := filepath.Join(aside, config.Now().UTC().Format("20060102T150405.000"))
		err := errors.Join(os.MkdirAll(target, 0o700), config.FS.MkdirAll(target, 0o700))
		for name, rename := range map[string]func(string, string) error{logFolder: config.FS.Rename, stateFolder: config.FS.Rename, directoryFile: os.Rename} {
			if failure := rename(filepath.Join(dir, name), filepath.Join(target, name)); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
		if err == nil {
			err = os.Rename(filepath.Join(dir, condemnedFile), filepath.Join(aside, seedsFile))
		}
		if err != nil {
			return fmt.Errorf("set the corrupt data aside: %w", err)
		}
		config.Log.Warn("the corrupt data is set aside, and this node starts as a new one", "folder", target)
	}
	seeds, err := os.ReadFile(filepath.Join(aside, seedsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	config.Founders, config.Join = nil, slices.Concat(config.Join, strings.Fields(string(seeds)))
	return err
}

// clearQuarantine deletes what was set aside, once every group has replaced it.
func (n *Node) clearQuarantine() {
	aside := filepath.Join(n.config.DataDir, quarantineFolder)
	if _, err := os.Stat(aside); err != nil {
		return
	}
	_, err := n.awaitKnowledge(n.ctx, func(d *directory) bool {
		return d.member(n.id()) != nil && !slices.ContainsFunc(d.Members, func(m member) bool { return m.Lost })
	})
	if err != nil {
		return
	}
	if err := errors.Join(n.config.FS.RemoveAll(aside), os.RemoveAll(aside)); err != nil {
		n.config.Log.Warn("the corrupt data could not be deleted", "error", err)
	}
}
