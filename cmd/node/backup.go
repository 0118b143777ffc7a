package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/synodsync/synod/client"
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
	if !c.WithoutQuorum && (client.Code(err) == protocol.CodeUnavailable || errors.Is(err, backup.ErrUnfinished)) {
		err = fmt.Errorf("%w; if a majority is lost for good, use --without-quorum", err)
	}
	return summary, err
}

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
