package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// datedName is the time layout of a backup's name in a folder. It sorts by age.
const datedName = "synod-20060102T150405Z.backup"

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path != standardStream && err == nil && info.IsDir()
}

// addBackup deletes old backups only once the new one is on disk, and none if
// keep is 0.
func addBackup(folder string, now time.Time, keep int, write func(io.Writer) error, out io.Writer) error {
	added := filepath.Join(folder, now.UTC().Format(datedName))
	if err := replaceFile(added, write); err != nil {
		return err
	}
	fmt.Fprintf(out, "Wrote %s.\n", added)
	if keep == 0 {
		return nil
	}
	others, err := datedBackups(folder)
	if err != nil {
		return err
	}
	// If the clock has gone back, the new one does not sort last.
	others = slices.DeleteFunc(others, func(path string) bool { return path == added })
	for _, old := range others[:max(0, len(others)+1-keep)] {
		if err := os.Remove(old); err != nil {
			return err
		}
		fmt.Fprintf(out, "Deleted %s.\n", old)
	}
	return nil
}

func latestBackup(folder string) (string, error) {
	paths, err := datedBackups(folder)
	if err != nil {
		return "", err
	}
	if len(paths) == 0 {
		return "", fmt.Errorf("the folder %s has no file named like %s", folder, datedName)
	}
	return paths[len(paths)-1], nil
}

// datedBackups lists the files that addBackup has written, oldest first.
func datedBackups(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if _, err := time.Parse(datedName, entry.Name()); err == nil && entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}
