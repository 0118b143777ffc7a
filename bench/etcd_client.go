package main

import (
	"context"
	"errors"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// etcdReceipt is far less than Synod keeps, which is the whole mutation, its
// result and its provenance.
const etcdReceipt = "applied"

type etcdClient struct {
	conn     *clientv3.Client
	receipts bool
}

func recordPrefix(space string) string { return "records/" + space + "/" }

func (c *etcdClient) write(ctx context.Context, b batch) error {
	if !c.receipts {
		return c.preload(ctx, b)
	}
	reply, err := c.conn.Do(ctx, oneRequest(b, guardedPut))
	if err != nil {
		return err
	}
	// A guard that fails on a repeat has found the first attempt's receipt.
	applied := reply.Txn().Succeeded
	for _, step := range reply.Txn().Responses {
		if nested := step.GetResponseTxn(); nested != nil && !nested.Succeeded {
			applied = false
		}
	}
	if !applied && !b.repeat {
		return fmt.Errorf("a new write from %s on had a receipt already, or a stale base", b.mutations[0].entity)
	}
	return nil
}

func (c *etcdClient) preload(ctx context.Context, b batch) error {
	_, err := c.conn.Do(ctx, oneRequest(b, plainPut))
	return err
}

func plainPut(space string, m mutation) clientv3.Op {
	return clientv3.OpPut(recordPrefix(space)+m.entity, string(m.value))
}

// guardedPut is the job of a mutation: a write that is safe to send twice, and
// that overwrites nothing which its writer has not seen.
func guardedPut(space string, m mutation) clientv3.Op {
	receipt := "receipts/" + space + "/" + m.id
	guards := []clientv3.Cmp{clientv3.Compare(clientv3.CreateRevision(receipt), "=", 0)}
	if m.base > 0 {
		guards = append(guards, clientv3.Compare(clientv3.Version(recordPrefix(space)+m.entity), "=", m.base))
	}
	return clientv3.OpTxn(guards, []clientv3.Op{clientv3.OpPut(receipt, etcdReceipt), plainPut(space, m)}, nil)
}

// oneRequest wraps several writes in a transaction. Nesting keeps 100 guarded
// puts within etcd's default of 128 operations, and judges each on its own.
func oneRequest(b batch, put func(space string, m mutation) clientv3.Op) clientv3.Op {
	if len(b.mutations) == 1 {
		return put(b.space, b.mutations[0])
	}
	puts := make([]clientv3.Op, len(b.mutations))
	for i, m := range b.mutations {
		puts[i] = put(b.space, m)
	}
	return clientv3.OpTxn(nil, puts, nil)
}

func (c *etcdClient) read(ctx context.Context, space, entity string) ([]byte, error) {
	reply, err := c.conn.Get(ctx, recordPrefix(space)+entity)
	if err != nil {
		return nil, err
	}
	if len(reply.Kvs) == 0 {
		return nil, fmt.Errorf("record %s is missing", entity)
	}
	return reply.Kvs[0].Value, nil
}

func (c *etcdClient) records(ctx context.Context, space string, take func([]record) error) error {
	prefix := recordPrefix(space)
	from, end := prefix, clientv3.GetPrefixRangeEnd(prefix)
	var revision int64 // The first page's, so that all pages show one state.
	for {
		page, err := c.conn.Get(ctx, from, clientv3.WithRange(end), clientv3.WithLimit(pageSize), clientv3.WithRev(revision))
		if err != nil {
			return err
		}
		records := make([]record, len(page.Kvs))
		for i, kv := range page.Kvs {
			records[i] = record{string(kv.Key[len(prefix):]), kv.Value}
		}
		if err := take(records); err != nil || !page.More {
			return err
		}
		if revision == 0 {
			revision = page.Header.Revision
		}
		from = string(page.Kvs[len(page.Kvs)-1].Key) + "\x00"
	}
}

// changes has no page size to set: etcd replays 1,000 revisions at a time.
func (c *etcdClient) changes(ctx context.Context, space string, count int) ([]record, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	prefix := recordPrefix(space)
	var all []record
	for reply := range c.conn.Watch(ctx, prefix, clientv3.WithPrefix(), clientv3.WithRev(1)) {
		if err := reply.Err(); err != nil {
			return nil, err
		}
		for _, event := range reply.Events {
			all = append(all, record{string(event.Kv.Key[len(prefix):]), event.Kv.Value})
		}
		if len(all) >= count {
			return all, nil
		}
	}
	return nil, fmt.Errorf("the watch ended after %d of %d changes", len(all), count)
}

func (c *etcdClient) watch(ctx context.Context, space string) (func() ([]record, error), error) {
	prefix := recordPrefix(space)
	replies := c.conn.Watch(ctx, prefix, clientv3.WithPrefix(), clientv3.WithCreatedNotify())
	var records []record
	next := func() ([]record, error) {
		reply, open := <-replies
		if !open {
			return nil, errors.New("the watch ended")
		}
		records = records[:0]
		for _, event := range reply.Events {
			records = append(records, record{string(event.Kv.Key[len(prefix):]), event.Kv.Value})
		}
		return records, reply.Err()
	}
	// The first reply says that the watch is in place.
	_, err := next()
	return next, err
}

func (c *etcdClient) close() { _ = c.conn.Close() }
