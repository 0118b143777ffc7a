package main

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/wait"
)

const appPollInterval = 200 * time.Millisecond

// deployAnywhere deploys through the first node that answers.
func (c *devCluster) deployAnywhere(ctx context.Context, urls []string, compiled *app.App) (err error) {
	for _, url := range urls {
		var node *remote
		if node, err = (remoteFlags{URL: url, TokenFile: c.folder.tokenFile()}).open(); err != nil {
			return err
		}
		err = deploy(ctx, node, compiled, c.streams.out)
		if node.close(); err == nil {
			break
		}
	}
	return err
}

// followApp deploys the app in dir, and again whenever its files change, until
// ctx ends. A broken app is reported, and the last good one keeps running.
func (c *devCluster) followApp(ctx context.Context, dir string, compiled *app.App) error {
	var urls []string
	for _, node := range c.nodes {
		urls = append(urls, node.url())
	}
	if err := c.deployAnywhere(ctx, urls, compiled); err != nil {
		return err
	}
	c.watchers.Go(func() {
		running, seen, reported := compiled.Files(), compiled.Files(), ""
		for wait.For(ctx, appPollInterval) {
			// An editor may save in steps, so the files must be the same twice running.
			files, _ := app.Read(dir)
			if settled := maps.Equal(files, seen); !settled || maps.Equal(files, running) && reported == "" {
				seen = files
				continue
			}
			next, err := loadApp(dir)
			if err == nil {
				err = c.deployAnywhere(ctx, urls, next)
			}
			if err == nil {
				running, reported = files, ""
			} else if err.Error() != reported && ctx.Err() == nil {
				reported = err.Error()
				fmt.Fprintf(c.streams.err, "Not deployed: %s\n", reported)
			}
		}
	})
	return nil
}
