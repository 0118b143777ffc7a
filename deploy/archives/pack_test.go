package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"testing"
)

// The README's own commands unpack and run a tar archive, in tests/manual.
func TestWindowsGetsAZipWithAnExe(t *testing.T) {
	name, archive, err := pack("windows", "amd64", []byte("code"), []file{{"LICENSE", 0o644, []byte("terms")}})
	if err != nil || name != "synod-windows-amd64.zip" {
		t.Fatal(name, err)
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range reader.File {
		data, err := fs.ReadFile(reader, entry.Name)
		if err != nil {
			t.Fatal(err)
		}
		got[entry.Name] = string(data)
	}
	want := map[string]string{"synod-windows-amd64/synod.exe": "code", "synod-windows-amd64/LICENSE": "terms"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
