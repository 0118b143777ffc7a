package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// natsClient does only what the write rows need.
type natsClient struct {
	conn    *nats.Conn
	streams jetstream.JetStream
	bucket  jetstream.KeyValue
}

func (c *natsClient) write(ctx context.Context, b batch) error {
	if len(b.mutations) == 1 {
		_, err := c.bucket.Put(ctx, b.space+"."+b.mutations[0].entity, b.mutations[0].value)
		return err
	}
	// The bucket has no call for many puts. These are the messages that Put sends.
	sent := make([]jetstream.PubAckFuture, len(b.mutations))
	for i, r := range b.mutations {
		var err error
		if sent[i], err = c.streams.PublishAsync("$KV."+natsBucket+"."+b.space+"."+r.entity, r.value); err != nil {
			return err
		}
	}
	for _, put := range sent {
		select {
		case <-put.Ok():
		case err := <-put.Err():
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (c *natsClient) preload(ctx context.Context, b batch) error { return c.write(ctx, b) }

// records watches until it has the space's last put. Any replica may serve a watch,
// and one that is behind would report the end of its values too soon.
func (c *natsClient) records(ctx context.Context, space string, take func([]record) error) error {
	last, err := c.lastRevision(ctx, space)
	if err != nil {
		return err
	}
	watch, err := c.bucket.Watch(ctx, space+".>")
	if err != nil {
		return err
	}
	defer func() { _ = watch.Stop() }()
	latest := map[string]record{}
	for entry := range watch.Updates() {
		if entry == nil {
			continue
		}
		latest[entry.Key()] = record{strings.TrimPrefix(entry.Key(), space+"."), entry.Value()}
		if entry.Revision() >= last {
			return take(slices.Collect(maps.Values(latest)))
		}
	}
	return errors.New("the watch ended before its last value")
}

// lastRevision asks the bucket's leader, where the client's own call would ask any replica.
func (c *natsClient) lastRevision(ctx context.Context, space string) (uint64, error) {
	request := `{"last_by_subj":"$KV.` + natsBucket + "." + space + `.>"}`
	reply, err := c.conn.RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET.KV_"+natsBucket, []byte(request))
	if err != nil {
		return 0, err
	}
	var found struct {
		Message struct {
			Sequence uint64 `json:"seq"`
		} `json:"message"`
	}
	if err := json.Unmarshal(reply.Data, &found); err != nil || found.Message.Sequence == 0 {
		return 0, fmt.Errorf("the last put is %.300s", reply.Data)
	}
	return found.Message.Sequence, nil
}

// checkReplicas fails unless every replica has all that the bucket's leader has.
func (c *natsClient) checkReplicas(ctx context.Context) error {
	stream, err := c.streams.Stream(ctx, "KV_"+natsBucket)
	if err != nil {
		return err
	}
	group := stream.CachedInfo().Cluster
	if group == nil || group.Leader == "" || len(group.Replicas) != natsReplicas-1 {
		return fmt.Errorf("the bucket's group is %+v", group)
	}
	for _, replica := range group.Replicas {
		if !replica.Current || replica.Lag > 0 {
			return fmt.Errorf("%s is behind", replica.Name)
		}
	}
	return nil
}

func (c *natsClient) read(context.Context, string, string) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

func (c *natsClient) changes(context.Context, string, int) ([]record, error) {
	return nil, errors.ErrUnsupported
}

func (c *natsClient) close() { c.conn.Close() }
