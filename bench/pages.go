package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const shortPage = 100

func pageCost(name, size string, records int) workload {
	return workload{
		name: name, title: "A page of 100, in a space of " + size + " records", unit: "ms",
		lowerIsBetter: true, only: []string{subject}, extraTime: time.Duration(records) * time.Millisecond,
		run: func(ctx context.Context, t *trial) (float64, error) { return measurePages(ctx, t, records) },
	}
}

// measurePages returns the median of the mean of three pages: the first of a
// first sync, the latest commits, and a listing from a random place.
func measurePages(ctx context.Context, t *trial, records int) (float64, error) {
	const clients = 10
	writers, err := t.writers(ctx, clients, sharedSpace)
	if err != nil {
		return 0, err
	}
	if err := preload(ctx, writers, (records-shortPage)/clients); err != nil {
		return 0, err
	}
	first, limit := writers[0], "limit="+strconv.Itoa(shortPage)
	recent, err := first.client.(*synodClient).latestCursor(ctx, first.space)
	if err == nil {
		err = preload(ctx, writers[:1], shortPage)
	}
	if err != nil {
		return 0, err
	}

	var times []float64
	for start := time.Now(); len(times) == 0 || time.Since(start) < t.duration; {
		c := writers[len(times)%usualNodes].client.(*synodClient)
		// The last writers' records are left to fill the page.
		from := writers[rand.IntN(clients-2)]
		paths := []string{"/pull?" + limit, "/pull?" + limit + "&cursor=" + recent, "/records/items?" + limit + "&after=" + from.entity(1+rand.IntN(from.acknowledged))}
		var total time.Duration
		for _, path := range paths {
			var page synodPage
			sent := time.Now()
			err := c.conn.call(ctx, http.MethodGet, "/v1/spaces/"+first.space+path, c.tokens.reader, nil, &page)
			if total += time.Since(sent); err == nil {
				err = checkPage(page.appendRecords(nil), writers)
			}
			if err != nil {
				return 0, fmt.Errorf("%s: %w", path, err)
			}
		}
		times = append(times, milliseconds(total)/float64(len(paths)))
	}
	return summarize(times).median, readBack(ctx, writers)
}

func checkPage(page []record, writers []*writer) error {
	if len(page) != shortPage {
		return fmt.Errorf("the page has %d records", len(page))
	}
	return newAudit(writers).take(page)
}

// latestCursor syncs a whole space, for the cursor at its end.
func (c *synodClient) latestCursor(ctx context.Context, space string) (string, error) {
	var cursor string
	err := c.eachPage(ctx, space, func(page *synodPage) error {
		cursor = page.Cursor
		return nil
	})
	return cursor, err
}
