// Command image builds Synod's container image with no container engine.
//
// It writes an OCI image layout as one tar file. The same source and toolchain
// give the same bytes, on any machine.
package main

import (
	"encoding/pem"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/synodsync/synod/deploy/release"
)

func main() {
	source := flag.String("source", "..", "the root of the repository")
	arches := flag.String("arch", "amd64,arm64", "the architectures, with commas")
	tag := flag.String("tag", "dev", "the image's tag")
	out := flag.String("o", "synod-image.tar", "the file to write")
	flag.Parse()
	if err := build(*source, strings.Split(*arches, ","), *tag, *out); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func build(source string, arches []string, tag, out string) error {
	image := layout{}
	var manifests []descriptor
	for _, arch := range arches {
		binary, err := release.Compile(source, "linux", arch)
		if err != nil {
			return fmt.Errorf("compile for %s: %w", arch, err)
		}
		license, err := os.ReadFile(filepath.Join(source, "LICENSE"))
		if err != nil {
			return err
		}
		manifests = append(manifests, image.addPlatform(arch, []file{
			{"LICENSE", 0o644, license},
			{"etc/ssl/certs/ca-certificates.crt", 0o644, roots()},
			{"usr/local/bin/synod", 0o755, binary},
		}))
	}
	digest, archive := image.finish(manifests, tag)
	if err := os.MkdirAll(filepath.Dir(out), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(out, archive, 0o644); err != nil {
		return err
	}
	fmt.Printf("synod:%s@%s for %s, %.1f MiB\n", tag, digest, strings.Join(arches, " and "), float64(len(archive))/(1<<20))
	return nil
}

// roots are Mozilla's, and not this machine's, which may include private ones.
func roots() (certificates []byte) {
	for root := range bundle.Roots() {
		// A PEM file cannot say that a root is trusted only in part.
		if root.Constraint == nil {
			certificates = append(certificates, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return certificates
}
