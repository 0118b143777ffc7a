package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
)

const (
	// hotRecords is how many records all clients fight over at a time.
	hotRecords = 8
	// conflictsEach stays under the 256 candidates that a group may hold. Once the
	// hot records have that many, the clients move on to the next.
	conflictsEach = 250
	// mostConflictsPerSecond only says how many records to prepare.
	mostConflictsPerSecond = 100_000
)

func conflicts() workload {
	w := updates().variant("conflicts", "Updates that all conflict, on 8 records at a time")
	w.run = measureConflicts
	return w
}

// measureConflicts has an owner bring records to version 2, and all others update
// them from version 1.
func measureConflicts(ctx context.Context, t *trial) (float64, error) {
	t.shape.records = int((warmUp+t.duration).Seconds()*mostConflictsPerSecond/conflictsEach) + hotRecords
	all, err := t.writers(ctx, 1+manyClients, sharedSpace)
	if err != nil {
		return 0, err
	}
	owner, rivals := all[0], all[1:]
	for owner.acknowledged < 2*t.shape.records {
		if err := owner.write(ctx, 1); err != nil {
			return 0, err
		}
	}
	for _, w := range rivals {
		w.shape.records = 0
	}
	var sent atomic.Int64
	rate, err := t.rate(rivals, 1, func(w *writer) error {
		turn := int(sent.Add(1) - 1)
		number := 1 + turn/(hotRecords*conflictsEach)*hotRecords + turn%hotRecords
		if number > owner.created() {
			return errors.New("no record has room for another conflict")
		}
		return w.send(ctx, 1, func(ctx context.Context, b batch) error {
			b.mutations[0].entity, b.mutations[0].base = owner.entity(number), 1
			return w.client.(*synodClient).push(ctx, b, "conflict")
		})
	})
	if err != nil {
		return 0, err
	}
	return rate, errors.Join(readBack(ctx, all[:1]), checkCandidates(ctx, owner, rivals))
}

type synodGroups struct {
	Groups []struct {
		Candidates []struct {
			MutationID string `json:"mutation_id"`
			Replica    string `json:"replica"`
			Value      string `json:"value"`
		} `json:"candidates"`
	} `json:"groups"`
	Next string `json:"next"`
}

// checkCandidates fails unless each of the rivals' mutations is an open candidate.
func checkCandidates(ctx context.Context, owner *writer, rivals []*writer) error {
	c, a := owner.client.(*synodClient), newAudit(rivals)
	for query := ""; ; {
		var page synodGroups
		if err := c.conn.call(ctx, http.MethodGet, "/v1/spaces/"+owner.space+"/conflicts"+query, c.tokens.reader, nil, &page); err != nil {
			return err
		}
		var candidates []record
		for _, g := range page.Groups {
			for _, candidate := range g.Candidates {
				if candidate.Replica != owner.replica {
					candidates = append(candidates, record{candidate.MutationID, []byte(candidate.Value)})
				}
			}
		}
		if err := a.takeAs(mutationID, candidates); err != nil {
			return fmt.Errorf("candidates: %w", err)
		}
		if page.Next == "" {
			return a.checkComplete()
		}
		query = "?after=" + url.QueryEscape(page.Next)
	}
}
