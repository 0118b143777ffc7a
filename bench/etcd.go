package main

import (
	"context"
	"errors"
	"strings"

	"go.etcd.io/etcd/api/v3/version"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

func etcdSystem() system {
	return system{
		name: "etcd", title: "etcd " + version.Version,
		terms: "default settings, clientv3, no tokens or TLS. A write is a transaction that checks a receipt key, " +
			"then puts it and the record; a request of 100 nests 100 of them. An update also checks the record's version. The read rows are loaded by plain puts. " +
			"A purchase, scripted or not, reads the wallet, then puts it and a receipt in a guarded transaction.",
		start: func(ctx context.Context, procs *processes, _ []string) (cluster, error) {
			return startEtcd(ctx, procs, true)
		},
	}
}

func etcdPutSystem() system {
	return system{
		name: "etcd-put", title: "etcd, plain put", writesOnly: true,
		terms: "default settings, and a put with no receipt or check; a request of 100 is one transaction.",
		start: func(ctx context.Context, procs *processes, _ []string) (cluster, error) {
			return startEtcd(ctx, procs, false)
		},
	}
}

type etcdCluster struct {
	addresses []string
	receipts  bool
}

func startEtcd(ctx context.Context, procs *processes, receipts bool) (cluster, error) {
	addresses, err := freeAddresses(ctx, 2, procs.count)
	if err != nil {
		return nil, err
	}
	c := &etcdCluster{addresses: addresses[0], receipts: receipts}
	peer := addresses[1]
	var members []string
	for node := range procs.count {
		members = append(members, nodeName(node)+"=http://"+peer[node])
	}
	for node := range procs.count {
		err := procs.launchSelf(ctx, etcdNodeCommand,
			nodeName(node), procs.dataDir(node), c.addresses[node], peer[node], strings.Join(members, ","))
		if err != nil {
			return nil, err
		}
	}
	return c, procs.await(ctx, func(ctx context.Context, node int) error {
		probe, err := c.connect(ctx, node)
		if err == nil {
			probe.close()
		}
		return err
	})
}

func (c *etcdCluster) connect(ctx context.Context, node int) (client, error) {
	conn, err := c.dial(node)
	if err != nil {
		return nil, err
	}
	// The client dials lazily. A read opens the connection, and proves a quorum.
	if _, err := conn.Get(ctx, "ready"); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &etcdClient{conn: conn, receipts: c.receipts}, nil
}

func (c *etcdCluster) dial(node int) (*clientv3.Client, error) {
	return clientv3.New(clientv3.Config{Endpoints: []string{c.addresses[node]}, Logger: zap.NewNop()})
}

func (c *etcdCluster) leader(ctx context.Context, _ string) (int, error) {
	conn, err := c.dial(0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close() }()
	for node, address := range c.addresses {
		status, err := conn.Status(ctx, address)
		if err != nil {
			return 0, err
		}
		if status.Leader == status.Header.MemberId {
			return node, nil
		}
	}
	return 0, errors.New("no node leads")
}
