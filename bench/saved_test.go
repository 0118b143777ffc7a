package main

import (
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func TestALaterRunReplacesItsWorkloadWhole(t *testing.T) {
	file := filepath.Join(t.TempDir(), "figures.json")
	kept := addRun(nil, "kept", subject, []figure{{"", "ms", 1}, {"memory", "MiB", 2}})
	fresh := addRun(nil, "again", subject, []figure{{"", "ms", 5}})
	if err := saveRows(file, addRun(kept, "again", "etcd", []figure{{"", "ms", 3}, {"memory", "MiB", 4}})); err != nil {
		t.Fatal(err)
	}
	saved, err := loadRows(file)
	if got, want := mergeRows(saved, fresh), slices.Concat(kept, fresh); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
