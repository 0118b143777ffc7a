//go:build linux

package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// machines is the number of Node objects, which are in three zones.
const machines = 5

func zoneOf(ordinal int) string { return fmt.Sprintf("zone-%c", 'a'+ordinal%3) }

// standIn plays the scheduler and the kubelets for one namespace.
type standIn struct {
	api       api
	namespace string
	// subnet is the third byte of its pods' addresses. None is used twice.
	subnet int
	fail   func(...any)

	mu      sync.Mutex
	runners []*runner
}

// run returns once the context has ended, and every pod with it.
func (s *standIn) run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	for pause(ctx, 2*pollInterval) {
		var pods struct{ Items []*pod }
		if err := s.api.get("/api/v1/namespaces/"+s.namespace+"/pods", &pods); err != nil {
			s.fail(err)
			return
		}
		for _, p := range pods.Items {
			i := slices.IndexFunc(s.all(), func(r *runner) bool { return r.pod.Metadata.UID == p.Metadata.UID })
			switch {
			case p.Spec.NodeName == "":
				if err := s.bind(p); err != nil {
					s.fail(err)
				}
			case i < 0:
				r := s.admit(p)
				tasks.Go(func() { s.see(ctx, r) })
			case p.Metadata.DeletionTimestamp != "" && !isClosed(s.all()[i].deleted):
				close(s.all()[i].deleted)
			}
		}
	}
}

// bind is when the API server copies the Node's zone to the pod. As the scheduler
// does, it leaves a pod for later while its claim is missing or on its way out.
func (s *standIn) bind(p *pod) error {
	unusable := func(v volume) bool {
		var claim struct {
			Metadata struct{ DeletionTimestamp string }
		}
		return v.PersistentVolumeClaim != nil &&
			(s.api.get(p.path("persistentvolumeclaims", v.PersistentVolumeClaim.ClaimName), &claim) != nil || claim.Metadata.DeletionTimestamp != "")
	}
	if slices.ContainsFunc(p.Spec.Volumes, unusable) {
		return nil
	}
	ordinal, _ := strconv.Atoi(p.Metadata.Labels["apps.kubernetes.io/pod-index"]) // A job's pod has none.
	return s.api.call(http.MethodPost, p.self()+"/binding", object{
		"metadata": object{"name": p.Metadata.Name}, "target": object{"kind": "Node", "name": fmt.Sprint("machine-", ordinal%machines)},
	}, nil)
}

func (s *standIn) admit(p *pod) *runner {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &runner{
		api: s.api, pod: p, address: fmt.Sprintf("10.213.%d.%d", s.subnet, len(s.runners)+1),
		deleted: make(chan struct{}), crashed: make(chan struct{}),
	}
	s.runners = append(s.runners, r)
	return r
}

// see runs a pod, and then confirms its deletion.
func (s *standIn) see(ctx context.Context, r *runner) {
	if err := r.run(ctx); err != nil {
		s.fail(fmt.Sprintf("pod %s: %v\n%s", r.pod.Metadata.Name, err, tail(r.logFile())))
	}
	if r.pod.Spec.RestartPolicy == "Never" {
		// The API server deletes a finished pod at once.
		return
	}
	err := s.api.call(http.MethodDelete, r.pod.self(), object{"gracePeriodSeconds": 0, "preconditions": object{"uid": r.pod.Metadata.UID}}, nil)
	if err != nil && !errors.Is(err, errNotFound) && !strings.Contains(err.Error(), `"reason":"Conflict"`) {
		s.fail(err)
	}
}

// all lists every pod there has been, oldest first.
func (s *standIn) all() []*runner {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.runners)
}

// latest returns the last pod to have had this name, or nil.
func (s *standIn) latest(name string) *runner {
	for _, r := range slices.Backward(s.all()) {
		if r.pod.Metadata.Name == name {
			return r
		}
	}
	return nil
}

// routed lists the pods that a Service would send requests to.
func (s *standIn) routed() []*runner {
	return slices.DeleteFunc(s.all(), func(r *runner) bool { return !r.routed.Load() })
}

// exec does what `kubectl exec -i` does.
func (s *standIn) exec(name, input string, args ...string) (string, error) {
	r := s.latest(name)
	if r == nil || r.container.Load() == nil {
		return "", fmt.Errorf("pod %s is not running", name)
	}
	return output(r.container.Load().command(args), input)
}
