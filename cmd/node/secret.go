package main

import (
	"fmt"

	"github.com/synodsync/synod/internal/secret"
)

type secretCommand struct{}

func (*secretCommand) Run(streams *console) error {
	_, err := fmt.Fprintln(streams.out, secret.New())
	return err
}
