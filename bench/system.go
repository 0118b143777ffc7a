package main

import "context"

const (
	// usualNodes is the size of a cluster, unless its workload says otherwise.
	usualNodes = 3
	pageSize   = 1000

	// subject names the system that every ratio is about.
	subject = "synod"
)

// system is one column of the table.
type system struct {
	name  string // on the command line
	title string // in the table
	terms string // how it is driven, under the table
	// writesOnly marks a peer's cheaper way to write, which has nothing to add
	// to the other rows.
	writesOnly bool
	// start launches the nodes in order, and returns once all serve. Only Synod
	// takes flags.
	start func(ctx context.Context, procs *processes, flags []string) (cluster, error)
}

func systems(synodBinary string) []system {
	return []system{synodSystem(synodBinary), etcdSystem(), etcdPutSystem(), natsSystem()}
}

// cluster is a running system. Its nodes count from 0.
type cluster interface {
	// connect returns a client with one open connection to that node alone.
	connect(ctx context.Context, node int) (client, error)
	// leader returns the node that orders the writes to a space.
	leader(ctx context.Context, space string) (int, error)
}

// client makes one call at a time, and never retries a write by itself.
type client interface {
	// write applies the batch's mutations in one request, durably on a majority.
	write(ctx context.Context, b batch) error
	// preload is the system's fastest write, for data that is there to be read.
	preload(ctx context.Context, b batch) error
	// read returns a record's value, linearizably.
	read(ctx context.Context, space, entity string) ([]byte, error)
	// records hands all the records of a space to take, a page at a time.
	records(ctx context.Context, space string, take func([]record) error) error
	// changes returns a space's history from its start. A system whose history
	// is a stream with no end stops once it has count changes.
	changes(ctx context.Context, space string, count int) ([]record, error)
	close()
}

// record is one entity of a space. Its name and value need no JSON escapes.
type record struct {
	entity string
	value  []byte
}

// mutation is one write of a record.
type mutation struct {
	record
	id string
	// base is the version that it updates, or 0 if it creates the record.
	base int
	// fields, if above 0, cuts the value into that many fields of a wide record,
	// numbered from firstField.
	fields, firstField int
}

// batch is the mutations of one write request.
type batch struct {
	space   string
	replica string
	// sequence numbers the first mutation among all those of the replica.
	sequence  int
	mutations []mutation
	// repeat says that the batch was sent before, so it may be there already.
	repeat bool
}
