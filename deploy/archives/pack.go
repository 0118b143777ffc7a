package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

// fileTime is fixed, so that archives are reproducible. A zip holds no earlier year.
var fileTime = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// pack returns an archive of the kind that the system opens by itself. It holds
// one folder, which is named as it is.
func pack(system, arch string, binary []byte, texts []file) (name string, archive []byte, err error) {
	folder, program, extension, write := "synod-"+system+"-"+arch, "synod", ".tar.gz", writeTar
	if system == "windows" {
		program, extension, write = "synod.exe", ".zip", writeZip
	}
	var out bytes.Buffer
	err = write(&out, folder, append([]file{{program, 0o755, binary}}, texts...))
	return folder + extension, out.Bytes(), err
}

func writeTar(out io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := &tar.Header{Name: path.Join(folder, f.name), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: fileTime}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
