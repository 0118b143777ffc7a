package http

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/protocol"
)

// endpoint serves one method of one path. It returns a problem, or has answered.
type endpoint func(*exchange) *protocol.Problem

type methods map[string]endpoint

type route struct {
	path    string
	methods methods
}

// routes lists the API, busiest first: they are tried in order.
func routes() []route {
	const space = "/v1/spaces/{space}"
	return []route{
		{space + "/push", methods{http.MethodPost: inSpace(push)}},
		{space + "/records/{collection}/{entity}", methods{
			http.MethodGet: inSpace(getRecord), http.MethodPut: inSpace(putRecord),
			http.MethodPatch: inSpace(patchRecord), http.MethodDelete: inSpace(deleteRecord),
		}},
		{space + "/commands/{command:.*}", methods{http.MethodPost: inSpace(command)}},
		{space + "/pull", methods{http.MethodGet: inSpace(pull)}},
		{space + "/notifications", methods{http.MethodGet: inSpace(notifications)}},
		{space + "/records/{collection}", methods{http.MethodGet: inSpace(listRecords)}},
		{space + "/conflicts", methods{http.MethodGet: inSpace(listConflicts)}},
		{space + "/receipts/{id}", methods{http.MethodGet: inSpace(getReceipt)}},
		{space + "/replicas/{replica}", methods{http.MethodGet: inSpace(getReplica)}},
		{space + "/projections/{capability}", methods{http.MethodGet: inSpace(getProjection)}},
		{space + "/prune", methods{http.MethodPost: forAdmins(inSpace(prune))}},
		{space, methods{http.MethodGet: forAdmins(inSpace(getSpace)), http.MethodDelete: forAdmins(inSpace(erase))}},
		{"/v1/spaces", methods{http.MethodGet: forAdmins(listSpaces)}},
		{"/v1/commands", methods{http.MethodGet: listCommands}},
		{"/v1/catalog", methods{http.MethodGet: getCatalog}},
		{"/v1/app", methods{http.MethodGet: forPart(auth.PartDeploy, getApp), http.MethodPut: forPart(auth.PartDeploy, putApp)}},
		{"/v1/cluster", methods{http.MethodGet: forPart(auth.PartStatus, getCluster)}},
		{"/v1/cluster/activity", methods{http.MethodGet: forPart(auth.PartStatus, getActivity)}},
		{"/v1/cluster/spaces/{space}", methods{http.MethodGet: forPart(auth.PartStatus, locateSpace)}},
		{"/v1/cluster/shards/{shard}/verify", methods{http.MethodPost: forPart(auth.PartStatus, verifyShard)}},
		{"/v1/cluster/nodes/{node}/drain", methods{http.MethodPost: forAdmins(drainNode)}},
		{"/v1/backup", methods{http.MethodGet: forPart(auth.PartBackup, getBackup)}},
		{"/v1/restore", methods{http.MethodPost: forAdmins(restore)}},
		{"/v1/debug/pprof/{profile}", methods{http.MethodGet: forAdmins(profile)}},
		{"/metrics", methods{http.MethodGet: getMetrics}},
		{"/openapi.json", methods{http.MethodGet: getOpenAPI}},
		{"/healthz", methods{http.MethodGet: health, http.MethodHead: health}},
		{"/readyz", methods{http.MethodGet: readiness, http.MethodHead: readiness}},
		{"/console", methods{http.MethodGet: toConsole, http.MethodHead: toConsole}},
		{"/console/{file}", consoleFiles()},
	}
}

func (s *Server) handler() http.Handler {
	// An id may hold a slash or dots, so paths are matched as they were sent.
	router := mux.NewRouter().UseEncodedPath().SkipClean(true)
	for _, r := range routes() {
		// An empty id is a bad id, not another path.
		pattern := strings.ReplaceAll(strings.ReplaceAll(r.path, "}", ":[^/]*}"), ":.*:[^/]*", ":.*")
		router.Handle(pattern, s.serve(strings.ReplaceAll(r.path, ":.*", ""), r.methods.dispatch))
	}
	router.NotFoundHandler = s.serve("other", func(x *exchange) *protocol.Problem {
		return protocol.Errorf(protocol.CodeNotFound, "the API has no path %.300q", x.r.URL.Path)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keepEscapes(r.URL)
		router.ServeHTTP(w, r)
	})
}

// keepEscapes respells a path that mixes escapes with raw UTF-8. net/url would
// drop its escapes, and turn a %2F within an id into a separator.
func keepEscapes(u *url.URL) {
	if u.RawPath == "" {
		return
	}
	segments := strings.Split(u.RawPath, "/")
	for i, segment := range segments {
		// The server has parsed the whole path already.
		text, _ := url.PathUnescape(segment)
		segments[i] = url.PathEscape(text)
	}
	u.RawPath = strings.Join(segments, "/")
}

func (m methods) dispatch(x *exchange) *protocol.Problem {
	if serve := m[x.r.Method]; serve != nil {
		return serve(x)
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(m)), ", ")
	x.w.Header().Set("Allow", allowed)
	return protocol.Errorf(protocol.CodeMethodNotAllowed, "this path takes %s", allowed)
}

func (s *Server) serve(path string, next endpoint) http.Handler {
	counted := s.node.Metrics().Route(path)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if preflight := allowAnyOrigin(w, r); preflight {
			return
		}
		x := &exchange{Server: s, w: w, r: r, began: time.Now(), status: http.StatusOK}
		defer x.release()
		var problem *protocol.Problem
		if path := r.URL.Path; path == "/v1" || strings.HasPrefix(path, "/v1/") {
			problem = x.authenticate()
		}
		if problem == nil {
			problem = next(x)
		}
		if problem != nil {
			x.fail(problem)
		}
		counted.Answered(x.status, x.began)
	})
}

// allowAnyOrigin is safe because no cookie counts for anything. It reports
// whether it has answered a preflight request.
func allowAnyOrigin(w http.ResponseWriter, r *http.Request) (preflight bool) {
	if r.Header["Origin"] == nil && r.Method != http.MethodOptions {
		return false
	}
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	if r.Method != http.MethodOptions {
		header.Set("Access-Control-Expose-Headers", "ETag, Retry-After, "+protocol.HeaderEpoch)
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, Last-Event-ID, Synod-Capabilities, Synod-Client, Synod-Epoch, *")
	header.Set("Access-Control-Max-Age", "86400")
	w.WriteHeader(http.StatusNoContent)
	return true
}

// recovering logs a handler's panic, and drops the connection: a 500 would claim
// that the request was undone.
func recovering(next http.Handler, log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				log.Error("a handler panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
				panic(http.ErrAbortHandler)
			}
		}()
		next.ServeHTTP(w, r)
	})
}
