package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/wait"
	"github.com/synodsync/synod/protocol"
)

const (
	dataAttempts  = 5
	byteOrderMark = "\ufeff"
)

// withClient runs work on the Go client, and makes its error one printable line.
func (f remoteFlags) withClient(ctx context.Context, work func(*client.Client) error) error {
	r, err := f.open()
	if err != nil {
		return err
	}
	defer r.close()
	token := func(context.Context) (string, error) { return r.token() }
	c, err := client.New(client.Config{Nodes: []string{f.URL}, Token: token, HTTP: r.client, Attempts: dataAttempts})
	if err != nil {
		return err
	}
	if err = work(c); err == nil {
		return nil
	}
	unknown, isUnknown := errors.AsType[*client.UnknownOutcome](err)
	if _, unreachable := errors.AsType[*url.Error](err); !isUnknown && (unreachable || ctx.Err() != nil) {
		return r.explain(ctx, err, replyTimeout)
	}
	if isUnknown && unknown.Key != "" {
		err = fmt.Errorf("%w; it is safe to run again with --key %s", err, unknown.Key)
	}
	return errors.New(printable(err.Error() + violations(err)))
}

func violations(err error) (text string) {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		for _, v := range problem.Violations {
			if !strings.Contains(problem.Detail, v.Message) {
				text += fmt.Sprintf("; %s: %s", v.Path, v.Message)
			}
		}
	}
	return text
}

// syncPatiently rides out an election or a restart. Until the cluster has been
// reached, a failure to connect is more likely a wrong address.
func syncPatiently(ctx context.Context, space *client.Space, reached bool) error {
	for attempt := 1; ; attempt++ {
		err := space.Sync(ctx)
		passing := reached
		switch client.Code(err) {
		case "":
		case protocol.CodeUnavailable, protocol.CodeOverloaded, protocol.CodeOutcomeUnknown:
			passing = true
		default:
			passing = false
		}
		if err == nil || !passing || attempt == dataAttempts {
			return err
		}
		if !wait.For(ctx, time.Duration(attempt)*time.Second) {
			return ctx.Err()
		}
	}
}
