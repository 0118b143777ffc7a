package main

import (
	"errors"
	"fmt"
	"net/url"

	"go.etcd.io/etcd/server/v3/embed"
)

// etcdNodeCommand, as the first argument, makes this binary one etcd node.
const etcdNodeCommand = "etcd-node"

// serveEtcd sets names and addresses, and leaves all else at etcd's defaults.
func serveEtcd(args []string) error {
	if len(args) != 5 {
		return fmt.Errorf("usage: %s NAME DIR CLIENT-ADDRESS PEER-ADDRESS MEMBERS", etcdNodeCommand)
	}
	config := embed.NewConfig()
	config.Name, config.Dir, config.InitialCluster = args[0], args[1], args[4]
	config.ListenClientUrls = []url.URL{{Scheme: "http", Host: args[2]}}
	config.ListenPeerUrls = []url.URL{{Scheme: "http", Host: args[3]}}
	config.AdvertiseClientUrls, config.AdvertisePeerUrls = config.ListenClientUrls, config.ListenPeerUrls

	node, err := embed.StartEtcd(config)
	if err != nil {
		return fmt.Errorf("start etcd: %w", err)
	}
	select {
	case err := <-node.Err():
		return fmt.Errorf("etcd: %w", err)
	case <-node.Server.StopNotify():
		return errors.New("etcd stopped")
	}
}
