package testcluster

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const damagedBytes = 16

// Corrupt inverts a few bytes of the largest file that matches a pattern, such as
// "state/*.sst", "log/*.log" or "directory.db". They lie this many hundredths of
// the way through it. A running node may go on reading the file from its cache.
func (d *Disk) Corrupt(pattern string, percent int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Corrupt(filepath.Join(d.dir, pattern), percent, d.memory, vfs.Default)
}

// Corrupt is [Disk.Corrupt] for a whole path, on the first file system that has a match.
func Corrupt(pattern string, percent int, systems ...vfs.FS) error {
	for _, fs := range systems {
		if path, size := largest(fs, pattern); size >= damagedBytes {
			return invert(fs, path, (size-damagedBytes)*int64(percent)/100)
		}
	}
	return fmt.Errorf("no file with data matches %s", pattern)
}

func largest(fs vfs.FS, pattern string) (path string, size int64) {
	// A folder that is missing has no match.
	names, _ := fs.List(filepath.Dir(pattern))
	for _, name := range names {
		name = filepath.Join(filepath.Dir(pattern), name)
		if matches, _ := filepath.Match(pattern, name); matches {
			if info, err := fs.Stat(name); err == nil && info.Size() > size {
				path, size = name, info.Size()
			}
		}
	}
	return path, size
}

func invert(fs vfs.FS, path string, offset int64) error {
	file, err := fs.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	data := make([]byte, damagedBytes)
	if _, err = file.ReadAt(data, offset); err == nil {
		for i := range data {
			data[i] = ^data[i]
		}
		_, err = file.WriteAt(data, offset)
	}
	return errors.Join(err, file.Sync(), file.Close())
}
