package http

import (
	"net/http"

	"github.com/gorilla/mux"

	"github.com/synodsync/synod/internal/console"
	"github.com/synodsync/synod/protocol"
)

// toConsole gives a relative address, which also holds behind a proxy that adds
// a prefix. http.Redirect would make it absolute.
func toConsole(x *exchange) *protocol.Problem {
	x.w.Header().Set("Location", "console/")
	x.sendStatus(http.StatusFound)
	return nil
}

func consoleFiles() methods {
	files := console.Files()
	serve := func(x *exchange) *protocol.Problem {
		name := mux.Vars(x.r)["file"]
		file, found := files[name]
		if !found {
			return protocol.Errorf(protocol.CodeNotFound, "the console has no file %.300q", name)
		}
		x.sendFile(file)
		return nil
	}
	return methods{http.MethodGet: serve, http.MethodHead: serve}
}

func (x *exchange) sendFile(file console.File) {
	header := x.w.Header()
	header.Set("Content-Security-Policy", console.Policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	if !x.unchanged(file.ETag) {
		header.Set("Content-Type", file.Type)
		x.sendBody(http.StatusOK, file.Body)
	}
}
