package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	mediaPrefix = "application/vnd.oci.image."
	user        = 65532
	// dataFolder belongs to the user, and so does a Docker volume mounted there.
	dataFolder = "var/lib/synod/"
)

type object = map[string]any

type descriptor struct {
	MediaType   string `json:"mediaType"`
	Digest      string `json:"digest"`
	Size        int    `json:"size"`
	Platform    object `json:"platform,omitempty"`
	Annotations object `json:"annotations,omitempty"`
}

// file is a folder if its name ends in a slash.
type file struct {
	name    string
	mode    int64
	content []byte
}

// layout holds an image's blobs by digest.
type layout map[string][]byte

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func (l layout) add(kind string, content []byte) descriptor {
	d := descriptor{MediaType: mediaPrefix + kind, Digest: digestOf(content), Size: len(content)}
	l[d.Digest] = content
	return d
}

// addPlatform adds an image of one layer. Keep it in step with the Dockerfile.
func (l layout) addPlatform(arch string, files []file) descriptor {
	layer := pack(append(files, file{name: dataFolder}))
	config := l.add("config.v1+json", encode(object{
		"architecture": arch, "os": "linux",
		"rootfs": object{"type": "layers", "diff_ids": []string{digestOf(layer)}},
		"config": object{
			"User":         fmt.Sprintf("%d:%d", user, user),
			"Env":          []string{"PATH=/usr/local/bin"},
			"Entrypoint":   []string{"/usr/local/bin/synod"},
			"ExposedPorts": object{"7400/tcp": object{}, "7500/tcp": object{}, "7600/tcp": object{}, "7600/udp": object{}},
		},
	}))
	manifest := l.add("manifest.v1+json", encode(object{
		"schemaVersion": 2, "mediaType": mediaPrefix + "manifest.v1+json",
		"config": config, "layers": []descriptor{l.add("layer.v1.tar+gzip", compress(layer))},
	}))
	manifest.Platform = object{"architecture": arch, "os": "linux"}
	return manifest
}

// finish gives the platforms one name.
func (l layout) finish(manifests []descriptor, tag string) (digest string, archive []byte) {
	index := func(of ...descriptor) []byte {
		return encode(object{"schemaVersion": 2, "mediaType": mediaPrefix + "index.v1+json", "manifests": of})
	}
	all := l.add("index.v1+json", index(manifests...))
	all.Annotations = object{"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": "docker.io/library/synod:" + tag}
	files := []file{{"oci-layout", 0o644, encode(object{"imageLayoutVersion": "1.0.0"})}, {"index.json", 0o644, index(all)}}
	for _, digest := range slices.Sorted(maps.Keys(l)) {
		files = append(files, file{"blobs/" + strings.Replace(digest, ":", "/", 1), 0o644, l[digest]})
	}
	return all.Digest, pack(files)
}

// pack writes a tar file with no times, and with each file's folders before it.
func pack(files []file) []byte {
	var archive bytes.Buffer
	w, written := tar.NewWriter(&archive), map[string]bool{}
	for _, f := range files {
		for i, c := range f.name {
			if folder := f.name[:i+1]; c == '/' && !written[folder] {
				written[folder] = true
				header := &tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o755}
				if folder == dataFolder {
					header.Uid, header.Gid = user, user
				}
				inMemory(w.WriteHeader(header))
			}
		}
		if !written[f.name] {
			inMemory(w.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.content))}))
			_, err := w.Write(f.content)
			inMemory(err)
		}
	}
	inMemory(w.Close())
	return archive.Bytes()
}

func compress(content []byte) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(content)
	inMemory(err)
	inMemory(w.Close())
	return compressed.Bytes()
}

func encode(value object) []byte {
	encoded, err := json.Marshal(value)
	inMemory(err)
	return encoded
}

// inMemory takes the error of a write to memory, which only a bug can cause.
func inMemory(err error) {
	if err != nil {
		panic(err)
	}
}
