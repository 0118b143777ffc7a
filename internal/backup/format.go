// Package backup reads and writes backup files.
//
// A file names rows by space, so it restores into any number of shards. Nothing
// is handed to a reader before its own checksum has passed, and a file counts as
// whole only if the checksum at its end passes too.
package backup

import "time"

// A file is magic and Format, then frames: a kind, a 4-byte length, the payload
// and a CRC-32 of those three. The frames are a header, each shard's description
// and rows, and an end with the SHA-256 of all that came before its frame.
const (
	magic = "SYNOD BACKUP\n"
	// Format is the version of the frames. Header.Rows is that of the rows in them.
	Format = 1
)

const (
	kindHeader  = 'H'
	kindShard   = 'S'
	kindRows    = 'R'
	kindEnd     = 'E'
	kindFailure = 'X'
)

const (
	// A frame of rows ends with the row that takes it past rowsBytes.
	rowsBytes     = 512 << 10
	maxFrameBytes = 512 << 20
)

// Header describes the cluster that a backup was taken from.
type Header struct {
	// Rows is the store's format.
	Rows    int               `json:"rows"`
	Cluster string            `json:"cluster"`
	Time    time.Time         `json:"time"`
	Epoch   int64             `json:"epoch"`
	Shards  int               `json:"shards"`
	App     map[string]string `json:"app"`
}

// Shard describes the rows that follow it.
type Shard struct {
	ID int `json:"id"`
	// Warning, in a backup taken without a quorum, says what may be missing.
	Warning string `json:"warning,omitzero"`
}

// Row is one row of a space, named as store.Portable names it.
type Row struct {
	Space, Key, Value []byte
}
