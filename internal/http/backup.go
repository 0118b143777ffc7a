package http

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

func getBackup(x *exchange) *protocol.Problem {
	withoutQuorum := x.choice("without_quorum", "false", "true")
	if x.problem != nil {
		return x.problem
	}
	return x.node.Backup(x.transfer(), withoutQuorum, func() io.Writer {
		x.describe(render.Answer{})
		x.w.Header().Set("Content-Type", "application/octet-stream")
		return download{x}
	})
}

func restore(x *exchange) *protocol.Problem {
	return x.send(x.node.Restore(x.transfer(), upload{x}))
}

// transfer marks a request that takes as long as its data is large.
func (x *exchange) transfer() context.Context {
	x.began = time.Time{}
	return x.r.Context()
}

// A download or an upload has no deadline but that it must keep moving.
type (
	download struct{ *exchange }
	upload   struct{ *exchange }
)

func (d download) Write(p []byte) (int, error) {
	if !d.put(p) || !d.flush() {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

func (u upload) Read(p []byte) (int, error) {
	control := http.NewResponseController(u.w)
	if err := control.SetReadDeadline(time.Now().Add(bodyTimeout)); err != nil {
		return 0, err
	}
	// The time between reads is the cluster's, not the client's.
	defer func() { _ = control.SetReadDeadline(time.Time{}) }()
	return u.r.Body.Read(p)
}
