//go:build linux

package rehearsal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

type volume struct {
	Name                  string
	PersistentVolumeClaim *struct{ ClaimName string }
	Secret, ConfigMap     *keySource
	// Projected is taken for the service account's volume.
	Projected any
}

type keySource struct {
	Name, SecretName string
	DefaultMode      fs.FileMode
	Items            []struct{ Key, Path string }
}

// provide returns the folder of a volume. Called again, it brings the files of a
// Secret or ConfigMap up to date.
func (v volume) provide(api api, p *pod) (folder string, err error) {
	folder = podFolder(p) + "/" + v.Name
	group := p.Spec.SecurityContext.FSGroup
	switch {
	case v.PersistentVolumeClaim != nil:
		return provideClaim(api, p.path("persistentvolumeclaims", v.PersistentVolumeClaim.ClaimName), group)
	case v.Secret != nil:
		var secret struct{ Data map[string][]byte }
		if err := api.get(p.path("secrets", v.Secret.SecretName), &secret); err != nil {
			return "", err
		}
		return folder, v.Secret.write(folder, secret.Data, group)
	case v.ConfigMap != nil:
		var configMap struct{ Data map[string]string }
		if err := api.get(p.path("configmaps", v.ConfigMap.Name), &configMap); err != nil {
			return "", err
		}
		files := map[string][]byte{}
		for key, text := range configMap.Data {
			files[key] = []byte(text)
		}
		return folder, v.ConfigMap.write(folder, files, group)
	case v.Projected != nil:
		var request struct{ Status struct{ Token string } }
		err := api.call(http.MethodPost, p.path("serviceaccounts", p.Spec.ServiceAccountName)+"/token", object{}, &request)
		authority, readErr := os.ReadFile(workFolder + "/api.crt")
		files := map[string][]byte{"token": []byte(request.Status.Token), "namespace": []byte(p.Metadata.Namespace), "ca.crt": authority}
		return folder, errors.Join(err, readErr, (&keySource{DefaultMode: 0o644}).write(folder, files, group))
	}
	return "", fmt.Errorf("the stand-in does not know the kind of the volume %s", v.Name)
}

// provideClaim makes a folder that lasts as long as the claim, and looks like a
// new ext4 volume.
func provideClaim(api api, path string, group int) (folder string, err error) {
	var claim struct{ Metadata struct{ UID string } }
	if err := api.get(path, &claim); err != nil {
		return "", err
	}
	folder = workFolder + "/claims/" + claim.Metadata.UID
	return folder, errors.Join(os.MkdirAll(folder+"/lost+found", 0o700), os.Chown(folder, 0, group), os.Chmod(folder, 0o775|fs.ModeSetgid))
}

// write lays files out as the kubelet does: as links through ..data, which is
// itself a link that changes in one step.
func (s *keySource) write(folder string, files map[string][]byte, group int) error {
	if len(s.Items) > 0 {
		all := files
		files = map[string][]byte{}
		for _, item := range s.Items {
			if files[item.Path] = all[item.Key]; all[item.Key] == nil {
				return fmt.Errorf("%s%s has no key %s", s.Name, s.SecretName, item.Key)
			}
		}
	}
	version := ".." + rand.Text()
	for name, content := range files {
		path := filepath.Join(folder, version, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, s.DefaultMode), os.Chown(path, 0, group)); err != nil {
			return err
		}
		top, _, _ := strings.Cut(name, "/")
		if err := os.Symlink("..data/"+top, folder+"/"+top); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return errors.Join(os.Symlink(version, folder+"/..next"), os.Rename(folder+"/..next", folder+"/..data"))
}

func podFolder(p *pod) string { return workFolder + "/pods/" + p.Metadata.UID }
