//go:build linux

package rehearsal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

const (
	layoutFolder = workFolder + "/layout"
	rootFolder   = workFolder + "/root"
	configFile   = workFolder + "/image.json"
)

type descriptor struct {
	Digest   string
	Platform struct{ Architecture string }
}

// manifest has the members of an index too.
type manifest struct {
	Manifests, Layers []descriptor
	Config            descriptor
}

type imageConfig struct {
	Config struct{ Entrypoint, Env []string }
}

// unpackImage unpacks the image for this machine, as the root of every container.
func unpackImage() error {
	if err := untar(os.Getenv(imageVariable), layoutFolder); err != nil {
		return err
	}
	var m manifest
	for path := layoutFolder + "/index.json"; len(m.Layers) == 0; {
		m = manifest{}
		err := readJSON(path, &m)
		for _, d := range m.Manifests {
			if arch := d.Platform.Architecture; arch == "" || arch == runtime.GOARCH {
				path, err = blob(d)
			} else if len(m.Manifests) == 1 {
				err = fmt.Errorf("the image is for %s", arch)
			}
		}
		if err != nil {
			return err
		}
	}
	for _, layer := range m.Layers {
		path, err := blob(layer)
		if err := errors.Join(err, untar(path, rootFolder)); err != nil {
			return err
		}
	}
	path, err := blob(m.Config)
	return errors.Join(err, os.Link(path, configFile))
}

// blob returns the path of a blob that matches its digest.
func blob(d descriptor) (string, error) {
	path := layoutFolder + "/blobs/" + strings.Replace(d.Digest, ":", "/", 1)
	content, err := os.ReadFile(path)
	if err == nil && d.Digest != fmt.Sprintf("sha256:%x", sha256.Sum256(content)) {
		err = fmt.Errorf("the blob %s has another digest", d.Digest)
	}
	return path, err
}

func untar(archive, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	_, err := run("", "tar", "-xf", archive, "-C", folder)
	return err
}

func readJSON(path string, result any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, result)
}
