package workload

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"

	synod "github.com/synodsync/synod/client"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/jepsen-lite/history"
	"github.com/synodsync/synod/protocol"
)

// replica is an app on the Go client. The client makes its own requests, so they
// are not in the history: a replica is judged by where it ends up.
type replica struct {
	*client
	space *synod.Space
	// written lists the values of its writes, and paid counts its queued grants.
	written []string
	paid    int64
}

func (l *Load) replicaSpace() string { return fmt.Sprintf("replicas-%d", l.Seed) }

func (l *Load) startReplicas(ctx context.Context) error {
	for i := range 2 {
		r := &replica{client: l.newClient(fmt.Sprintf("replica%d", i+1))}
		c, err := synod.New(synod.Config{Nodes: []string{"http://cluster"}, Token: synod.StaticToken(l.token), HTTP: &http.Client{Transport: anyNode{l}}, Silence: patient})
		if err != nil {
			return err
		}
		if r.space, err = c.Open(l.replicaSpace(), synod.InMemory); err != nil {
			return err
		}
		l.replicas = append(l.replicas, r)
		l.writing.Go(func() { r.edit(ctx) })
		l.reading.Go(func() {
			<-ctx.Done()
			_ = r.space.Close()
		})
	}
	return nil
}

// anyNode sends each request to some node in service, as a load balancer would.
type anyNode struct{ *Load }

func (n anyNode) RoundTrip(r *http.Request) (*http.Response, error) {
	targets := n.Targets()
	request := testcluster.Request{Method: r.Method, Path: r.URL.RequestURI(), Header: r.Header.Clone()}
	if r.Body != nil {
		request.Body = r.Body
	}
	reply, err := n.user.Open(r.Context(), targets[rand.IntN(len(targets))], request)
	if err == nil && n.dropping.Load() && rand.IntN(3) == 0 {
		reply.Body.Close()
		return nil, errDropped
	}
	return reply, err
}

// edit passes over errors, since a write that was not taken is missed at the end.
func (r *replica) edit(ctx context.Context) {
	for r.next(ctx) {
		if r.oneIn(5) {
			r.paid++
			_ = r.space.Queue("player/grant", map[string]any{"grant": synod.Bundle{Currencies: synod.Cost{"gold": 1}}})
			continue
		}
		id, entity, write := r.newID(), r.entity(3), r.space.Create
		if _, exists := r.space.Get(collection, entity); exists {
			write = r.space.Update
		}
		r.written = append(r.written, id)
		_ = write(collection, entity, fields(id))
	}
}

// judgeReplicas waits for the replicas to drain unprompted, checks what the server
// then has of their writes, and waits for them to converge on it.
func (l *Load) judgeReplicas(ctx context.Context) error {
	var server *history.Space
	err := testcluster.Until(ctx, func() (err error) {
		for _, r := range l.replicas {
			if status := r.space.Status(); status.Pending > 0 {
				return fmt.Errorf("%s has not drained: %+v", r.name, status)
			}
		}
		server, err = l.readSpace(ctx, l.Targets()[0], l.replicaSpace())
		return err
	})
	if err != nil {
		return err
	}
	seen, grants := tally(server.Commits)
	for _, r := range l.replicas {
		if err := r.arrivedOnce(seen); err != nil {
			return err
		}
		grants -= r.paid
	}
	if grants != 0 {
		return fmt.Errorf("the number of grants that ran is off by %+d from those that the Go client queued", grants)
	}
	for _, r := range l.replicas {
		if err := testcluster.Until(ctx, func() error { return r.shows(server) }); err != nil {
			return err
		}
	}
	return nil
}

// tally counts the commits that brought each value, to a record or to a conflict.
func tally(commits []protocol.Commit) (seen map[string]int, grants int64) {
	seen = map[string]int{}
	for _, commit := range commits {
		for _, change := range commit.Changes {
			switch change.Kind {
			case protocol.ChangeCommand:
				grants++
			case protocol.ChangeRecord:
				seen[string(change.Record.Fields[history.Field])]++
			case protocol.ChangeConflict:
				for _, candidate := range change.Group.Candidates {
					if candidate.MutationID == commit.Provenance.MutationID {
						seen[string(candidate.Value)]++
					}
				}
			}
		}
	}
	return seen, grants
}

// arrivedOnce checks that each write took effect, became a candidate or failed, and only one of these.
func (r *replica) arrivedOnce(seen map[string]int) error {
	for _, w := range r.space.Failed() {
		for _, op := range w.Operations {
			seen[string(op.Value)]++
		}
	}
	for _, id := range r.written {
		if times := seen[encode(id)]; times != 1 {
			return fmt.Errorf("write %s of the Go client arrived or failed %d times", id, times)
		}
	}
	return nil
}

func (r *replica) shows(server *history.Space) error {
	want, got := map[string]string{}, map[string]string{}
	for _, record := range server.Records {
		fields, _ := json.Marshal(record.Fields)
		want[record.Entity] = string(fields)
	}
	for _, record := range r.space.List(collection) {
		got[record.Entity] = string(record.Fields)
	}
	if conflicts := len(r.space.Conflicts()); !reflect.DeepEqual(got, want) || conflicts != len(server.Groups) {
		return fmt.Errorf("%s shows %v and %d conflicts, and the server %v and %d", r.name, got, conflicts, want, len(server.Groups))
	}
	return nil
}
