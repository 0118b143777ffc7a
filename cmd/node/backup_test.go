package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/synodsync/synod/internal/backup"
	"github.com/synodsync/synod/internal/store"
)

// cannedBackup returns a backup of one row, which ends with failure unless that is nil.
func cannedBackup(t *testing.T, failure error) string {
	t.Helper()
	var file strings.Builder
	w := backup.NewWriter(&file, backup.Header{Rows: store.Format, Cluster: "c1", Time: time.Unix(0, 0).UTC(), Shards: 1})
	err := errors.Join(w.Shard(backup.Shard{Warning: "some is missing"}), w.Row(backup.Row{Space: []byte("s")}))
	if failure != nil {
		w.Fail(failure)
	} else {
		err = errors.Join(err, w.End())
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestBackupReplacesItsFileOnlyWithAWholeOne(t *testing.T) {
	const earlier, hint = "an earlier backup", "; if a majority is lost for good, use --without-quorum"
	whole := cannedBackup(t, nil)
	for reply, want := range map[cannedReply]outcome{
		{200, whole}:      {whole, ""},
		{200, whole[:20]}: {earlier, "the backup is damaged near byte 14: it is cut short"},
		{200, cannedBackup(t, errors.New("shard 0\n"))}:   {earlier, `the backup was not finished: shard 0\u000a` + hint},
		{503, `{"code":"unavailable","detail":"nobody"}`}: {earlier, "nobody (503 unavailable)" + hint},
		{403, `{"code":"forbidden","detail":"no"}`}:       {earlier, "no (403 forbidden)"},
	} {
		path := tempFile(t, earlier)
		got := runAgainst(t, map[string]cannedReply{"GET /v1/backup": reply}, "backup", path)
		left, _ := filepath.Glob(path + "*")
		file, _ := os.ReadFile(path)
		if diff := cmp.Diff(want, outcome{string(file), got.Err}); diff != "" || len(left) != 1 {
			t.Errorf("%v: %s", left, diff)
		}
	}
}

func TestBackupToStandardOutputPrintsNothingElseThere(t *testing.T) {
	whole := cannedBackup(t, nil)
	if diff := cmp.Diff(outcome{Out: whole}, runAgainst(t, map[string]cannedReply{"GET /v1/backup": {200, whole}}, "backup", "-")); diff != "" {
		t.Error(diff)
	}
}

func TestRestoreChecksAFileBeforeItCallsTheCluster(t *testing.T) {
	const summary = "The backup is whole. It holds cluster c1 as of 1970-01-01T00:00:00Z: 1 shards, 1 rows, 0.0 MiB.\nShard 0: some is missing.\n"
	whole, cut := tempFile(t, cannedBackup(t, nil)), tempFile(t, cannedBackup(t, nil)[:20])
	replies := map[string]cannedReply{"POST /v1/restore": {200, `{"epoch":9,"spaces":1}`}}
	want := []outcome{
		{Out: summary}, {Out: summary + "Restored 1 spaces. Their epoch is 9.\n"},
		{Err: cut + ": the backup is damaged near byte 14: it is cut short"},
	}
	got := []outcome{runCommand(t, "restore", "--check", whole), runAgainst(t, replies, "restore", whole), runAgainst(t, replies, "restore", cut)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
