//go:build linux

package rehearsal

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDefaults(t *testing.T) {
	r := newRelease(t, "defaults", 1, "http")
	notes := r.helm("install", "")
	secret := r.secret("synod-secret")
	r.logIn()
	stopLoad := r.background(r.load.run)

	r.step("cold start", func() { r.settle(3) })
	r.followNotes(notes)
	r.kubectl("wait pdb/synod --for=jsonpath={.status.disruptionsAllowed}=1 --timeout", patience.String())

	r.step("rolling update", func() {
		r.helm("upgrade", "--set image.tag=next")
		r.settle(3)
		r.expectStarted(6)
	})
	r.step("a deleted pod", func() {
		r.replace("synod-1", func(*runner) { r.kubectl("delete pod synod-1 --wait=false") })
		r.settle(3)
	})
	r.step("a lost volume", func() {
		before := r.idOf("synod-0")
		r.replace("synod-0", func(pod *runner) {
			r.kubectl("delete pvc data-synod-0 --wait=false")
			close(pod.crashed)
		})
		if r.settle(3); r.idOf("synod-0") == before {
			t.Error("the node has kept its identity, and so its volume")
		}
		// Nobody planned this step, so requests to the dead pod may fail.
		t.Logf("%d requests failed with the crash", len(r.load.takeFailures()))
	})
	r.step("3 to 5 pods, by kubectl", func() {
		r.kubectl("scale statefulset/synod --replicas=5")
		r.settle(5)
		r.helm("upgrade", "--reuse-values")
		r.settle(5)
		r.expectStarted(10)
	})
	r.step("5 to 3 pods, by helm", func() {
		r.helm("upgrade", "--reuse-values --set replicas=3 --force-conflicts")
		if status := r.synod("status"); strings.Contains(status, "synod-3") || strings.Contains(status, "synod-4") {
			t.Errorf("pods are being stopped before they have been drained:\n%s", status)
		}
		r.settle(3)
	})
	r.step("3 to 5 pods, on the kept volumes", func() {
		r.helm("upgrade", "--reuse-values --set replicas=5")
		r.settle(5)
	})
	r.step("5 to 3 pods with no drain, and back", func() {
		r.replace("synod-4", func(*runner) {
			r.kubectl("scale statefulset/synod --replicas=3")
			r.kubectl("wait --for=delete pod/synod-3 pod/synod-4 --timeout", patience.String())
			r.kubectl("scale statefulset/synod --replicas=5")
		})
		r.settle(5)
		t.Logf("%d requests failed for the mistake", len(r.load.takeFailures()))
	})
	r.step("5 to 3 pods, by kubectl", func() {
		r.synod("drain synod-3 synod-4")
		r.kubectl("scale statefulset/synod --replicas=3")
		r.settle(3)
		r.expectStarted(14)
	})
	if r.secret("synod-secret") != secret {
		t.Fatal("an upgrade has changed the secret")
	}
	r.step("a new secret", func() { secret = r.rotate(secret) })

	stopLoad()
	r.uninstall()
	r.helm("install", "")
	r.settle(3)
	r.expectWrites(r.load.written())
	r.synod("verify")
	if r.secret("synod-secret") != secret {
		t.Error("a reinstall has changed the secret")
	}
}

func (r *release) expectStarted(want int) {
	r.Helper()
	if got := r.started(); got != want {
		r.Errorf("%d pods have been started, not %d", got, want)
	}
}

func (r *release) idOf(name string) string {
	status, err := r.status()
	r.must(err)
	for _, node := range status.Nodes {
		if node.Name == name {
			return node.ID
		}
	}
	r.Fatalf("there is no node %s", name)
	return ""
}

// rotate takes the guide's three steps, and returns the new secret.
func (r *release) rotate(old string) string {
	next := r.synod("secret")
	for step, lines := range []string{old + next, next + old, next} {
		r.kubectl("patch secret synod-secret -p", fmt.Sprintf(`{"stringData": {"secret": %q}}`, lines))
		r.must(await(func() error {
			for _, pod := range r.pods.routed() {
				if log, _ := os.ReadFile(pod.logFile()); strings.Count(string(log), "reloaded secrets") <= step {
					return errors.New("a pod has not reloaded its secrets")
				}
			}
			return nil
		}))
		if step == 1 {
			r.logIn()
		}
	}
	return next
}

// followNotes runs the printed commands that make a first write. The pod's own
// address stands in for the forwarded port.
func (r *release) followNotes(notes string) {
	r.Helper()
	r.synod(regexp.MustCompile(`-- synod (status)`).FindStringSubmatch(notes)[1])
	mint := regexp.MustCompile(`TOKEN=\$\(kubectl -n \S+ exec synod-0 -- synod (.*)\)\n((?: .*\n)+)`).FindStringSubmatch(notes)
	if mint == nil {
		r.Fatalf("the notes mint no token:\n%s", notes)
	}
	script := "cd " + r.TempDir() + "\nTOKEN=" + r.synod(mint[1]) + strings.ReplaceAll(mint[2], "127.0.0.1", r.pods.latest("synod-0").address)
	out, err := run(script, "sh", "-e")
	if r.must(err); !strings.Contains(out, `"version":1`) {
		r.Errorf("the first write was answered with %s", out)
	}
}
