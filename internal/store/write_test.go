package store_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/store"
)

// Large writes become tables, which are synced, and small ones go to a log that
// is not. A power loss must still leave every write up to some position.
func TestAPowerLossLeavesTheStateOfOnePosition(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			d, fs := newDisk(t), vfs.NewCrashableMem()
			d.FS = fs
			batch := open(t, d).NewBatch(whole, 1<<20)
			defer batch.Close()
			const steps = 16
			var kept uint64
			for index := uint64(1); index <= steps; index++ {
				size := []int{10, 10, 3 << 20}[random.IntN(3)]
				batch.Space("s").Put(engine.CommitKey(int64(index)), &engine.Commit{Audit: &engine.Audit{Intent: make([]byte, size)}})
				batch.Space("s").Delete(engine.CommitKey(int64(index) - 2))
				expect.Must(t, batch.Settle(store.Position{Index: index}), batch.Write())

				d.FS = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * random.IntN(2), RNG: rand.New(rand.NewPCG(seed, index))})
				view, err := open(t, d).View(whole)
				expect.Must(t, err)
				kept = view.Position().Index
				for n := uint64(1); n <= steps; n++ {
					present := engine.GetCommit(view.Space("s"), int64(n)) != nil
					expect.Equal(t, fmt.Sprintf("whether row %d is there at position %d", n, kept), present, n == kept || n+1 == kept)
				}
				expect.Must(t, view.Close())
			}
			if kept == 0 {
				t.Error("no write ever became a table")
			}
		})
	}
}

func TestAWriteWithNoRoomForATableGoesThroughTheMemtable(t *testing.T) {
	d := newDisk(t)
	d.FS = errorfs.Wrap(d.FS, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWrite && strings.Contains(op.Path, "staging") {
			return syscall.ENOSPC
		}
		return nil
	}))
	db := open(t, d)
	db.TableBytes = 1
	write(t, db, whole, 7, "a", "b")
	expect.Equal(t, "the state", export(t, db, whole), sample(t))
}
