//go:build linux

package rehearsal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const chart = "../k8s"

func TestMain(m *testing.M) {
	status, err := Main(m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, "rehearsal:", err)
	}
	os.Exit(status)
}

// release is the chart in a namespace of its own, which enforces Pod Security
// "restricted". Its methods end the test if they fail.
type release struct {
	*testing.T
	pods *standIn
	load *load
}

func newRelease(t *testing.T, namespace string, subnet int, scheme string) *release {
	t.Parallel()
	pods := &standIn{api: newAPI(), namespace: namespace, subnet: subnet, fail: t.Error}
	r := &release{T: t, pods: pods, load: newLoad(pods, scheme)}
	r.must(pods.api.call(http.MethodPost, "/api/v1/namespaces", object{"metadata": object{
		"name": namespace, "labels": object{"pod-security.kubernetes.io/enforce": "restricted"},
	}}, nil))
	for i := range machines {
		name := fmt.Sprint("machine-", i)
		// Another test may have added it.
		_ = pods.api.call(http.MethodPost, "/api/v1/nodes", object{"metadata": object{"name": name, "labels": object{"topology.kubernetes.io/zone": zoneOf(i)}}}, nil)
	}
	r.must(await(func() error { return pods.api.get("/api/v1/namespaces/"+namespace+"/serviceaccounts/default", nil) }))
	r.background(pods.run)
	t.Cleanup(func() {
		if t.Failed() {
			for _, pod := range pods.all() {
				t.Logf("log of %s at %s:\n%s", pod.pod.Metadata.Name, pod.address, tail(pod.logFile()))
			}
		}
	})
	return r
}

// background runs a task until stop is called, or the test ends.
func (r *release) background(task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	stop = func() { cancel(); running.Wait() }
	r.Cleanup(stop)
	return stop
}

func (r *release) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *release) run(input, program string, args ...string) string {
	r.Helper()
	out, err := run(input, program, append([]string{"--namespace", r.pods.namespace}, args...)...)
	r.must(err)
	return out
}

func (r *release) kubectl(words string, more ...string) string {
	r.Helper()
	return r.run("", "kubectl", append(strings.Fields(words), more...)...)
}

func (r *release) helm(verb, flags string) string {
	r.Helper()
	return r.run("", "helm", append([]string{verb, "synod", chart}, strings.Fields(flags)...)...)
}

// synod runs a command in the first pod.
func (r *release) synod(words string) string {
	r.Helper()
	out, err := r.pods.exec("synod-0", "", strings.Fields("synod "+words)...)
	r.must(err)
	return out
}

func (r *release) secret(name string) string {
	r.Helper()
	var secret struct{ Data map[string][]byte }
	r.must(r.pods.api.get("/api/v1/namespaces/"+r.pods.namespace+"/secrets/"+name, &secret))
	return string(secret.Data["secret"])
}

// logIn gives the load a token, as soon as the first pod runs.
func (r *release) logIn() {
	r.Helper()
	r.must(await(func() error {
		token, err := r.pods.exec("synod-0", "", "synod", "token", "--actor", "load", "--space", "s*", "--may", "status,deploy")
		if err == nil {
			r.load.token.Store(new(strings.TrimSpace(token)))
		}
		return err
	}))
}

// step fails the test if a request fails during it, or an acknowledged write is
// missing after it.
func (r *release) step(name string, do func()) {
	r.Helper()
	began, before := time.Now(), len(r.load.written())
	do()
	during := len(r.load.written())
	r.must(await(func() error {
		if len(r.load.written()) < during+spaces {
			return fmt.Errorf("%s: the load is stuck", name)
		}
		return nil
	}))
	if failures := r.load.takeFailures(); len(failures) > 0 {
		r.Errorf("%s: %d requests failed:\n%v", name, len(failures), errors.Join(failures[:min(10, len(failures))]...))
	}
	r.expectWrites(r.load.written())
	r.Logf("%s: %d writes, %s", name, len(r.load.written())-before, time.Since(began).Round(time.Second))
}

func (r *release) expectWrites(written map[int64]bool) {
	r.Helper()
	lost, err := r.load.lost(written)
	if r.must(err); lost > 0 || len(written) == 0 {
		r.Fatalf("%d of %d acknowledged writes are lost", lost, len(written))
	}
}

// settle waits until n up-to-date pods are ready, and are all of the cluster.
func (r *release) settle(n int) {
	r.Helper()
	r.must(await(func() error {
		var set struct {
			Metadata struct{ Generation int }
			Status   struct{ ObservedGeneration, Replicas, ReadyReplicas, UpdatedReplicas int }
		}
		err := r.pods.api.get("/apis/apps/v1/namespaces/"+r.pods.namespace+"/statefulsets/synod", &set)
		if s := set.Status; err != nil || s.ObservedGeneration != set.Metadata.Generation || s.Replicas != n || s.ReadyReplicas != n || s.UpdatedReplicas != n {
			return fmt.Errorf("want %d pods, and have %+v (%w)", n, set, err)
		}
		return r.balanced(n)
	}))
}

type clusterStatus struct {
	Nodes  []struct{ Name, ID, State, Zone string }
	Shards []struct {
		Leader string
		Voters []string
		Moving bool
	}
}

func (r *release) status() (status clusterStatus, err error) {
	body, err := r.load.call(http.MethodGet, "/v1/cluster", "")
	return status, errors.Join(err, json.Unmarshal(body, &status))
}

// balanced checks that each pod is a live member, in its machine's zone, with a replica.
func (r *release) balanced(n int) error {
	status, err := r.status()
	var voters, got, want []string
	for _, shard := range status.Shards {
		if voters = append(voters, shard.Voters...); shard.Moving || shard.Leader == "" || len(shard.Voters) != min(n, 3) {
			return fmt.Errorf("a shard is %+v", shard)
		}
	}
	for _, node := range status.Nodes {
		got = append(got, fmt.Sprintln(node.Name, node.State, node.Zone, slices.Contains(voters, node.Name)))
	}
	for i := range n {
		want = append(want, fmt.Sprintln(fmt.Sprint("synod-", i), "alive", zoneOf(i), true))
	}
	if slices.Sort(got); err == nil && !slices.Equal(got, want) {
		err = fmt.Errorf("the nodes are %q, not %q", got, want)
	}
	return err
}

// replace waits for another pod to take the name of the one that end ends.
func (r *release) replace(name string, end func(*runner)) {
	r.Helper()
	old := r.pods.latest(name)
	end(old)
	r.must(await(func() error {
		if next := r.pods.latest(name); next == old || !next.routed.Load() {
			return fmt.Errorf("%s has not come back", name)
		}
		return nil
	}))
}

// started counts the node pods that there have been.
func (r *release) started() int {
	return len(slices.DeleteFunc(r.pods.all(), func(pod *runner) bool { return pod.pod.Spec.RestartPolicy == "Never" }))
}

// uninstall waits for the pods to end.
func (r *release) uninstall() {
	r.Helper()
	r.run("", "helm", "uninstall", "synod")
	r.kubectl("wait --for=delete pod --selector app.kubernetes.io/component=node --timeout", patience.String())
}
