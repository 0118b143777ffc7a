package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/store"
	"github.com/synodsync/synod/protocol"
)

// standardStream, as a file's name, is standard input or output.
const standardStream = "-"

type backupCommand struct {
	File          string      `arg:"" help:"The file to write, a folder to write a dated file in, or - for standard output."`
	Keep          uint        `placeholder:"N" help:"After a backup into a folder, delete all but the latest N there."`
	WithoutQuorum bool        `help:"Take each shard that has lost its majority from its furthest surviving replica."`
	Remote        remoteFlags `embed:""`
}

func (c *backupCommand) Run(ctx context.Context, streams *console) error {
	if c.Keep > 0 && !isFolder(c.File) {
		return fmt.Errorf("--keep needs a folder that exists, and %s is none", c.File)
	}
	node, err := c.Remote.open()
	if err != nil {
		return err
	}
	defer node.close()
	var summary string
	download := func(out io.Writer) error {
		summary, err = c.download(ctx, node, out, streams.err)
		return err
	}
	switch {
	case c.File == standardStream:
		err = download(streams.out)
	case isFolder(c.File):
		err = addBackup(c.File, time.Now(), int(c.Keep), download, streams.out)
	default:
		err = replaceFile(c.File, download)
	}
	if err == nil {
		fmt.Fprintf(streams.err, "Backed up %s\n", summary)
	}
	return err
}

// download checks the backup as it passes.
func (c *backupCommand) download(ctx context.Context, node *remote, out, notes io.Writer) (summary string, err error) {
	reply, err := node.do(ctx, http.MethodGet, fmt.Sprintf("/v1/backup?without_quorum=%t", c.WithoutQuorum), nil, 0)
	if err == nil {
		defer reply.Body.Close()
		summary, err = checkBackup(io.TeeReader(reply.Body, out), newProgress(notes, "Received", 0))
	}
	if !c.WithoutQuorum && mayLackQuorum(err) {
		err = fmt.Errorf("%w; if a majority is lost for good, use --without-quorum", err)
	}
	return summary, err
}

func mayLackQuorum(err error) bool {
	problem, refused := errors.AsType[*protocol.Problem](err)
	return refused && problem.Code == protocol.CodeUnavailable || errors.Is(err, backup.ErrUnfinished)
}

// printableError keeps what a file says from acting on the terminal.
type printableError struct{ error }

func (e printableError) Error() string { return printable(e.error.Error()) }
func (e printableError) Unwrap() error { return e.error }

// checkBackup reads a backup to its end, and describes it if it is whole.
func checkBackup(file io.Reader, read *progress) (summary string, err error) {
	defer read.clear()
	reader, err := backup.NewReader(io.TeeReader(file, read), store.Format)
	if err != nil {
		return "", err
	}
	rows := 0
	if err := reader.Rows(func(backup.Row) error { rows++; return nil }); err != nil {
		return "", printableError{err}
	}
	header := reader.Header
	summary = fmt.Sprintf("cluster %s as of %s: %d shards, %d rows, %s.",
		printable(header.Cluster), header.Time.Format(time.RFC3339), header.Shards, rows, megabytes(read.done))
	for _, shard := range reader.Shards {
		if shard.Warning != "" {
			summary += fmt.Sprintf("\nShard %d: %s.", shard.ID, printable(shard.Warning))
		}
	}
	return summary, nil
}

// replaceFile writes a file with mode 0600. If write fails, any file of that name
// stays as it was.
func replaceFile(path string, write func(io.Writer) error) error {
	// A device or a pipe must be written to, never replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		// The draft's name means nothing to whoever asked for path.
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
		}
		return err
	}
	if err = errors.Join(write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}
