package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/units"
	"github.com/synodsync/synod/protocol"
)

type restoreCommand struct {
	File   string         `arg:"" help:"The backup, a folder to take the latest one from, or - for standard input."`
	Check  bool           `help:"Only check that the backup is whole. This needs no cluster."`
	Wait   units.Duration `placeholder:"D" help:"How long to wait for the node to be ready, as after starting a cluster."`
	Remote remoteFlags    `embed:""`
}

func (c *restoreCommand) Run(ctx context.Context, streams *console) (err error) {
	if isFolder(c.File) {
		if c.File, err = latestBackup(c.File); err != nil {
			return err
		}
		fmt.Fprintf(streams.out, "The latest backup is %s.\n", c.File)
	}
	file, size := streams.in, int64(0)
	if c.File != standardStream {
		opened, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer opened.Close()
		file = opened
		if info, err := opened.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	// A file that can be read twice is checked first, so a damaged one changes nothing.
	if c.Check || size > 0 {
		summary, err := checkBackup(file, newProgress(streams.err, "Checked", size))
		if err != nil {
			return fmt.Errorf("%s: %w", c.File, err)
		}
		fmt.Fprintf(streams.out, "The backup is whole. It holds %s\n", summary)
		if c.Check {
			return nil
		}
		file = io.NewSectionReader(file.(io.ReaderAt), 0, size)
	}
	return c.upload(ctx, file, newProgress(streams.err, "Restored", size), streams.out)
}

func (c *restoreCommand) upload(ctx context.Context, file io.Reader, sent *progress, out io.Writer) error {
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	if err := node.awaitReady(ctx, time.Duration(c.Wait)); err != nil {
		return err
	}
	reply, err := node.do(ctx, http.MethodPost, "/v1/restore", io.TeeReader(file, sent), 0)
	if sent.clear(); err != nil {
		return err
	}
	defer reply.Body.Close()
	var restored protocol.Restored
	if json.UnmarshalRead(reply.Body, &restored) != nil {
		return node.notSynod(reply.StatusCode)
	}
	fmt.Fprintf(out, "Restored %d spaces. Their epoch is %d.\n", restored.Spaces, restored.Epoch)
	return nil
}
