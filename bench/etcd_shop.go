package main

import (
	"context"
	"fmt"

	"github.com/goccy/go-json"
	clientv3 "go.etcd.io/etcd/client/v3"
)

func walletKey(player string) string { return "wallets/" + player }

// buy reads the wallet, and writes it with a receipt unless either has changed.
func (c *etcdClient) buy(ctx context.Context, player, key string, _ bool) (wallet, error) {
	w, revision, err := c.readWallet(ctx, player)
	if err != nil {
		return w, err
	}
	if w.Gold, w.Potions = w.Gold-1, w.Potions+1; w.Gold < 0 {
		return w, fmt.Errorf("%s has no gold", player)
	}
	value, err := json.Marshal(w)
	if err != nil {
		return w, err
	}
	receipt := "receipts/" + player + "/" + key
	reply, err := c.conn.Txn(ctx).
		If(clientv3.Compare(clientv3.ModRevision(walletKey(player)), "=", revision), clientv3.Compare(clientv3.CreateRevision(receipt), "=", 0)).
		Then(clientv3.OpPut(walletKey(player), string(value)), clientv3.OpPut(receipt, string(value))).
		Commit()
	if err == nil && !reply.Succeeded {
		err = fmt.Errorf("the guard of purchase %s failed", key)
	}
	return w, err
}

func (c *etcdClient) wallet(ctx context.Context, player string) (wallet, error) {
	w, _, err := c.readWallet(ctx, player)
	return w, err
}

func (c *etcdClient) readWallet(ctx context.Context, player string) (w wallet, revision int64, err error) {
	reply, err := c.conn.Get(ctx, walletKey(player))
	if err != nil || len(reply.Kvs) == 0 {
		return wallet{Gold: startingGold}, 0, err
	}
	err = json.Unmarshal(reply.Kvs[0].Value, &w)
	return w, reply.Kvs[0].ModRevision, err
}
