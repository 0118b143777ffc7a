//go:build linux

package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// routingLag is how long requests still reach a pod after it is told to stop, as
// they do until every kube-proxy has heard.
const routingLag = time.Second

// runner takes one pod from its start to its end.
type runner struct {
	api       api
	pod       *pod
	address   string
	container atomic.Pointer[container]
	// deleted is closed when the Pod object is being deleted.
	deleted chan struct{}
	// crashed is closed to end the process with no warning.
	crashed chan struct{}
	// routed says that a Service would send the pod requests.
	routed atomic.Bool
}

func (r *runner) logFile() string { return podFolder(r.pod) + "/log" }

// run fails where a kubelet would restart the container, or kill it for taking
// too long to stop: neither should ever be needed.
func (r *runner) run(ctx context.Context) error {
	c, err := newContainer(r.api, r.pod, r.address)
	if err != nil {
		return err
	}
	log, err := os.Create(r.logFile())
	if err != nil {
		return err
	}
	defer log.Close()
	process := c.command(c.Args)
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		return err
	}
	r.container.Store(c)
	running, stop := context.WithCancelCause(ctx)
	var tasks sync.WaitGroup
	var exit error
	tasks.Go(func() { exit = process.Wait(); stop(errExited) })
	tasks.Go(func() { stop(r.probe(running)) })
	tasks.Go(func() { r.refreshSecrets(running) })

	select {
	case <-running.Done():
	case <-r.crashed:
		stop(nil)
	case <-r.deleted:
		_ = process.Process.Signal(syscall.SIGTERM) // It may have just ended.
		grace := time.Duration(r.pod.Spec.TerminationGracePeriodSeconds) * time.Second
		defer time.AfterFunc(grace, func() { stop(errors.New("it outlasted its grace period")) }).Stop()
		<-running.Done()
	}
	_ = process.Process.Kill()
	tasks.Wait()
	r.routed.Store(false)
	return errors.Join(r.judge(context.Cause(running), exit), c.unplug(), r.report(phaseAfter(exit), false))
}

var errExited = errors.New("its process ended")

func (r *runner) judge(cause, exit error) error {
	switch {
	case errors.Is(cause, context.Canceled):
		return nil
	case errors.Is(cause, errExited) && (r.pod.Spec.RestartPolicy == "Never" || isClosed(r.deleted)):
		return exit
	}
	return errors.Join(cause, exit)
}

func phaseAfter(exit error) string {
	if exit != nil {
		return "Failed"
	}
	return "Succeeded"
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (r *runner) report(phase string, ready bool) error {
	status := map[bool]string{true: "True", false: "False"}[ready]
	err := r.api.call(http.MethodPatch, r.pod.self()+"/status", object{"status": object{
		"phase": phase, "podIP": r.address, "podIPs": []object{{"ip": r.address}},
		"conditions": []object{{"type": "Ready", "status": status, "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}},
	}}, nil)
	if errors.Is(err, errNotFound) {
		return nil
	}
	return err
}

// probe returns when the context ends, or why the container would be restarted.
func (r *runner) probe(ctx context.Context) error {
	spec := r.pod.container()
	if err := r.report("Running", false); err != nil || spec.ReadinessProbe == nil {
		<-ctx.Done()
		return err
	}
	if r.watch(ctx, spec.StartupProbe, false); ctx.Err() != nil {
		return nil
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { r.watch(ctx, spec.LivenessProbe, true); stop(errors.New("its liveness probe failed")) }()
	go func() {
		select {
		case <-r.deleted:
			time.AfterFunc(routingLag, func() { r.routed.Store(false) })
		case <-ctx.Done():
		}
	}()
	for ready := false; ; {
		if r.watch(ctx, spec.ReadinessProbe, ready); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		ready = !ready
		r.routed.Store(ready && !isClosed(r.deleted))
		if err := r.report("Running", ready); err != nil {
			return err
		}
	}
}

// watch returns once the probe's verdict is no longer passing, or no longer failing.
func (r *runner) watch(ctx context.Context, p *probe, passing bool) {
	client := &http.Client{
		Timeout: time.Duration(p.TimeoutSeconds) * time.Second, Transport: &http.Transport{TLSClientConfig: uncheckedTLS(), DisableKeepAlives: true},
	}
	url := fmt.Sprintf("%s://%s:%d%s", strings.ToLower(p.HTTPGet.Scheme), r.address, r.pod.port(p.HTTPGet.Port), p.HTTPGet.Path)
	threshold := map[bool]int{true: p.FailureThreshold, false: p.SuccessThreshold}[passing]
	for streak := 0; ; {
		_, err := send(ctx, client, http.MethodGet, url, "", "")
		if streak++; passing == (err == nil) {
			streak = 0
		}
		if streak == threshold || !pause(ctx, time.Duration(p.PeriodSeconds)*time.Second) {
			return
		}
	}
}

// refreshSecrets does in a second what takes the kubelet about a minute.
func (r *runner) refreshSecrets(ctx context.Context) {
	for pause(ctx, time.Second) {
		for _, v := range r.pod.Spec.Volumes {
			if v.Secret != nil {
				_, _ = v.provide(r.api, r.pod) // The kubelet too keeps the old files.
			}
		}
	}
}

// pause reports whether the context is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
