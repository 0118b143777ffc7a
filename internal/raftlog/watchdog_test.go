package raftlog

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTheWatchdogTellsSlowFromStalledFromHung(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := make(chan error, 1)
		l := &Log{watchdog: NewWatchdog(func(err error) { failures <- err }, func(time.Duration) {})}
		go l.watchdog.Run(t.Context())
		want := func(after time.Duration, stalled bool, failed int) {
			t.Helper()
			time.Sleep(after)
			if synctest.Wait(); l.Stalled() != stalled || len(failures) != failed {
				t.Fatalf("stalled is %t with %d failures, want %t with %d", l.Stalled(), len(failures), stalled, failed)
			}
		}
		write := func(takes time.Duration) {
			go func() {
				_ = l.watchdog.write(func() error {
					time.Sleep(takes)
					return nil
				})
			}()
		}

		want(time.Hour, false, 0)
		for range 100 {
			write(time.Second)
			want(time.Second, false, 0)
		}
		write(5 * time.Second)
		want(2*time.Second, true, 0)
		want(4*time.Second, false, 0)
		write(time.Minute)
		want(29*time.Second, true, 0)
		want(2*time.Second, true, 1)
		want(time.Minute, false, 1)
	})
}
