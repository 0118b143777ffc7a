package fsm

import (
	"maps"
	"slices"
	"sync"

	"github.com/synodsync/synod/internal/app"
)

// Files lists an app's files for a [Deployment].
func Files(texts map[string]string) (files []File) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		files = append(files, File{Path: path, Text: texts[path]})
	}
	return files
}

// Texts returns the deployment's files by path.
func (d *Deployment) Texts() map[string]string {
	texts := make(map[string]string, len(d.Files))
	for _, file := range d.Files {
		texts[file.Path] = file.Text
	}
	return texts
}

// Apps lets the groups of a node share the latest compiled app.
type Apps struct {
	mu       sync.Mutex
	files    []File
	compiled *app.App
}

// Compile returns the app of a deployment.
func (a *Apps) Compile(deployment *Deployment) (*app.App, error) {
	if len(deployment.Files) == 0 {
		return app.Default(), nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.files, deployment.Files) {
		compiled, err := app.Compile(deployment.Texts())
		if err != nil {
			return nil, err
		}
		a.files, a.compiled = deployment.Files, compiled
	}
	return a.compiled, nil
}
