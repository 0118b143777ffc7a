package main

import (
	"errors"
	"net/http"
	"testing"
	"time"
)

func TestJudgeOverload(t *testing.T) {
	const ms = time.Millisecond
	attempts := []attempt{
		{0, 100 * ms, nil},
		{1000 * ms, 1500 * ms, nil},
		{1900 * ms, 2800 * ms, nil},
		{1000 * ms, 1002 * ms, statusError{status: http.StatusTooManyRequests}},
		{1000 * ms, 1007 * ms, noReplyError{errors.New("reset")}},
	}
	accepted, figures, err := judgeOverload(attempts, 2*time.Second, 50)
	const want = "capacity 50 writes/s; offered 250 writes/s; offered load 5 times the capacity; accepted rate 200 % of the capacity; " +
		"refused with 429 20 % of requests; neither 200 nor 429 20 % of requests; " +
		"no reply 1 requests; no reply, median latency 7 ms; no reply, 99th percentile 7 ms; " +
		"status 200 3 requests; status 200, median latency 500 ms; status 200, 99th percentile 900 ms; " +
		"status 429 1 requests; status 429, median latency 2 ms; status 429, 99th percentile 2 ms"
	if got := describe(figures); accepted != 100 || got != want || err != nil {
		t.Errorf("got %v, %q, %v", accepted, got, err)
	}
	wrong := errors.New("a mutation was rejected")
	if _, _, err := judgeOverload(append(attempts, attempt{err: wrong}), time.Second, 50); !errors.Is(err, wrong) {
		t.Errorf("a wrong reply gave %v", err)
	}
}
