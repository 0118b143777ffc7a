package fsm

import "github.com/synodsync/synod/internal/engine"

// Any change to a struct here needs a new Format, and a new store.Format.

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Command Settings Deployment File Load Row

// Command is one command of a shard's log: a request, a deployment or a load.
type Command struct {
	// App is the version of the app that authorised the request.
	App     int64
	Request *engine.Request
	Deploy  *Deployment
	Load    *Load
}

// Settings is what a shard keeps besides its spaces.
type Settings struct {
	// SealKey hides the parts of cursors that their holders may not see. It is
	// the same in every shard.
	SealKey []byte
	App     Deployment
	// Cleared is the version of the app under which a restore last cleared the shard.
	Cleared int64
}

// Deployment is one version of the app. Each step of a restore is a version too,
// so that a shard refuses whatever was meant for the step before.
type Deployment struct {
	Version int64
	// Files is sorted by path. The default app has none.
	Files []File
	// Epoch is the time of the founding or the latest restore, in Unix milliseconds.
	Epoch int64
	// Closed says that the cluster takes a restore, and no requests.
	Closed bool
}

// File is one file of an app.
type File struct {
	Path, Text string
}

// Load is a part of a restore. The first of a restore to arrive clears the shard.
type Load struct {
	Rows []Row
}

// Row is one row of a space, named as store.Portable names it.
type Row struct {
	Space      string
	Key, Value []byte
}
