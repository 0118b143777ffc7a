package fsm

import "github.com/synodsync/synod/internal/engine"

// Any change to a struct here needs a new Format, and a new store.Format.

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Command Settings Deployment File

// Command is one command of a shard's log: a request, or else a deployment.
type Command struct {
	// App is the version of the app that authorised the request.
	App     int64
	Request *engine.Request
	Deploy  *Deployment
}

// Settings is what a shard keeps besides its spaces.
type Settings struct {
	Epoch int64
	// SealKey hides the parts of cursors that their holders may not see. It is
	// the same in every shard.
	SealKey []byte
	App     Deployment
}

// Deployment is one version of the app. Version 0 is the default app.
type Deployment struct {
	Version int64
	// Files is sorted by path.
	Files []File
}

// File is one file of an app.
type File struct {
	Path, Text string
}
