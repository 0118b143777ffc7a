package intake

import (
	"slices"

	"github.com/synodsync/synod/protocol"
)

// maxCapabilities bounds a list of capabilities that a client sends.
const maxCapabilities = 1024

// Intent reads the intent of a command. An empty body stands for {}.
func Intent(body []byte) (intent []byte, problem *protocol.Problem) {
	if len(body) == 0 {
		return []byte("{}"), nil
	}
	problem = read(body, func(r *reader) {
		if r.expect('{') {
			intent = r.value()
		}
	})
	return intent, problem
}

// Sync reads the capabilities that a player sync asks for, sorted. They are nil
// if it asks for all.
func Sync(body []byte) (capabilities []string, problem *protocol.Problem) {
	if len(body) == 0 {
		return nil, nil
	}
	problem = read(body, func(r *reader) {
		for name := range r.members() {
			if string(name) != "capabilities" {
				r.unknown()
			}
			if r.expect('[') {
				capabilities = r.capabilities()
			}
		}
	})
	slices.Sort(capabilities)
	return slices.Compact(capabilities), problem
}

func (r *reader) capabilities() []string {
	names := []string{}
	for i := range r.items() {
		names = append(names, r.name("capability", r.text()))
		if i == maxCapabilities {
			r.fail(protocol.CodeTooLarge, "is past the limit of %d capabilities", maxCapabilities)
		}
	}
	return names
}

// App reads the files of a [protocol.App]. It passes over a version, so that
// what GET returned can be deployed again.
func App(body []byte) (files map[string]string, problem *protocol.Problem) {
	files = map[string]string{}
	problem = read(body, func(r *reader) {
		for name := range r.members() {
			switch string(name) {
			case "files":
				for path := range r.members() {
					files[string(path)] = r.text()
				}
			case "version":
				r.integer()
			default:
				r.unknown()
			}
		}
	})
	return files, problem
}
