package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	natsBucket   = "bench"
	natsReplicas = 3
)

// natsConfig sets names, addresses and syncing, and leaves all else at the defaults.
const natsConfig = `server_name: %s
listen: %q
jetstream {store_dir: %q, sync_interval: always}
cluster {name: bench, listen: %q, routes: ["nats://%s"]}
`

func natsSystem() system {
	return system{
		name: "nats", title: "NATS " + server.VERSION, writesOnly: true, start: startNATS,
		terms: "one JetStream key-value bucket on files with three replicas, `sync_interval: always`, nats.go, no tokens or TLS. " +
			"A write is a put with no receipt or check; a request of 100 is 100 puts sent together and then awaited.",
	}
}

type natsCluster struct {
	addresses []string
}

func startNATS(ctx context.Context, procs *processes, _ []string) (cluster, error) {
	addresses, err := freeAddresses(ctx, 2, procs.count)
	if err != nil {
		return nil, err
	}
	c, routes := &natsCluster{addresses: addresses[0]}, addresses[1]
	for node := range procs.count {
		file := procs.dataDir(node) + ".conf"
		config := fmt.Sprintf(natsConfig, nodeName(node), c.addresses[node], procs.dataDir(node), routes[node], strings.Join(routes, `", "nats://`))
		if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
			return nil, err
		}
		if err := procs.launchSelf(ctx, natsNodeCommand, file); err != nil {
			return nil, err
		}
	}
	return c, procs.await(ctx, c.createBucket)
}

// createBucket may be repeated, and succeeds once all replicas follow a leader.
func (c *natsCluster) createBucket(ctx context.Context, node int) error {
	probe, err := c.dial(node)
	if err != nil {
		return err
	}
	defer probe.close()
	config := jetstream.KeyValueConfig{Bucket: natsBucket, Replicas: natsReplicas, Storage: jetstream.FileStorage}
	if _, err := probe.streams.CreateKeyValue(ctx, config); err != nil {
		return err
	}
	return probe.checkReplicas(ctx)
}

func (c *natsCluster) dial(node int) (*natsClient, error) {
	conn, err := nats.Connect("nats://"+c.addresses[node], nats.NoReconnect())
	if err != nil {
		return nil, err
	}
	streams, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &natsClient{conn: conn, streams: streams}, nil
}

func (c *natsCluster) connect(ctx context.Context, node int) (client, error) {
	opened, err := c.dial(node)
	if err != nil {
		return nil, err
	}
	if opened.bucket, err = opened.streams.KeyValue(ctx, natsBucket); err != nil {
		opened.close()
		return nil, err
	}
	return opened, nil
}

func (c *natsCluster) leader(context.Context, string) (int, error) { return 0, errors.ErrUnsupported }
