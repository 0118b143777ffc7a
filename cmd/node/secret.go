package main

import (
	"context"
	"fmt"

	"github.com/synodsync/synod/internal/secret"
)

type secretCommand struct {
	KubernetesSecret string `placeholder:"NAME" help:"In a pod: print nothing secret, but create this Secret with it under the key 'secret', unless it exists."`
}

func (c *secretCommand) Run(ctx context.Context, streams *console) error {
	if c.KubernetesSecret != "" {
		return createSecret(ctx, kubernetesAPI(), serviceAccountFolder, c.KubernetesSecret, streams.out)
	}
	_, err := fmt.Fprintln(streams.out, secret.New())
	return err
}
