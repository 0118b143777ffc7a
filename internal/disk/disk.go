// Package disk opens a node's Pebble databases.
//
// Each carries the version of Synod's format, and one from a newer Synod is
// refused untouched. A failing disk is reported, never turned into a result.
package disk

import (
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// formatKey sorts before every key that a database's owner uses.
const formatKey = "\x00format"

// retryPause is the wait between tries of a flush or compaction that fails.
const retryPause = 50 * time.Millisecond

// ErrCorrupt is wrapped by an error that says that stored bytes have changed.
var ErrCorrupt = errors.New("stored data is corrupt")

// IsCorrupt reports whether an error is one of those, be it Synod's or Pebble's.
func IsCorrupt(err error) bool {
	return errors.Is(err, ErrCorrupt) || pebble.IsCorruptionError(err)
}

// Disk is what the databases of one node share.
type Disk struct {
	FS    vfs.FS
	Cache *pebble.Cache
	Log   *slog.Logger
	// Fail is told of an error after which the node must stop.
	Fail func(error)
}

// Open opens the database in dir, which must have the given format or be new.
// It completes options with what the node's databases have in common.
func (d Disk) Open(dir string, format int, options *pebble.Options) (*pebble.DB, error) {
	options.FS, options.Cache, options.Logger = d.FS, d.Cache, logger{d}
	options.FormatMajorVersion = pebble.FormatTableFormatV6
	options.EventListener = &pebble.EventListener{
		BackgroundError: func(err error) {
			// A flush starts over if a range between its keys is excised meanwhile.
			if errors.Is(err, pebble.ErrCancelledCompaction) {
				return
			}
			// A flush or compaction that ran out of space loses nothing.
			if !vfs.IsNoSpaceError(err) {
				d.Fail(fmt.Errorf("storage in %s: %w", dir, err))
			}
			// Pebble tries again as soon as this returns. With no pause, that keeps a
			// processor busy, and can hold up opening and closing the database.
			time.Sleep(retryPause)
		},
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			d.Fail(fmt.Errorf("%w in %s: %w", ErrCorrupt, info.Path, info.Details))
		},
	}
	options.EnsureDefaults()
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	if err := checkFormat(db, format); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), db.Close())
	}
	return db, nil
}

func checkFormat(db *pebble.DB, format int) error {
	want := strconv.Itoa(format)
	stored, err := Get(db, []byte(formatKey))
	switch {
	case err != nil:
		return err
	case stored == nil:
		return db.Set([]byte(formatKey), []byte(want), pebble.Sync)
	case string(stored) != want:
		return fmt.Errorf("its format is %s, and this Synod reads format %s: run a newer Synod", stored, want)
	}
	return nil
}

// Get returns a copy of the value under key, or nil if there is none.
func Get(db *pebble.DB, key []byte) ([]byte, error) {
	value, closer, err := db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	value = append([]byte{}, value...)
	return value, closer.Close()
}

type logger struct{ disk Disk }

func (l logger) Infof(format string, args ...any) {
	l.disk.Log.Debug("storage", "message", fmt.Sprintf(format, args...))
}

func (l logger) Errorf(format string, args ...any) {
	l.disk.Log.Error("storage", "message", fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble would carry on as if its write had succeeded.
func (l logger) Fatalf(format string, args ...any) {
	l.disk.Fail(fmt.Errorf("storage: "+format, args...))
	select {}
}
