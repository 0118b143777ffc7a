package http

import (
	"strconv"
	"strings"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/protocol"
)

func push(x *exchange) *protocol.Problem {
	request := parseWrite(x, intake.Push)
	return x.write(&request)
}

func putRecord(x *exchange) *protocol.Problem {
	return x.plainWrite(engine.MethodPut, parseWrite(x, intake.Put))
}

func patchRecord(x *exchange) *protocol.Problem {
	return x.plainWrite(engine.MethodPatch, parseWrite(x, intake.Patch))
}

func deleteRecord(x *exchange) *protocol.Problem {
	return x.plainWrite(engine.MethodDelete, nil)
}

func (x *exchange) plainWrite(method engine.Method, operations []engine.Operation) *protocol.Problem {
	w := &engine.Write{Method: method, Collection: x.pathID("collection"), Entity: x.pathID("entity"), Operations: operations}
	x.preconditions(w)
	if key := x.idempotencyKey(); key != "" {
		w.SetKey(key, &x.grant.Caller)
	}
	return x.write(&engine.Request{Write: w})
}

func (x *exchange) preconditions(w *engine.Write) {
	if tag, present := x.header("If-None-Match"); present {
		if w.IfAbsent = true; tag != "*" {
			x.invalid("If-None-Match must be *")
		}
	}
	tag, present := x.header("If-Match")
	if w.IfLive = tag == "*"; !present || w.IfLive {
		return
	}
	// A proxy that compresses a reply makes its ETag weak, and a shell eats quotes.
	version, err := strconv.ParseInt(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`), 10, 64)
	if err != nil || version < 0 {
		x.invalid(`If-Match must be * or one version, such as "3"`)
	}
	w.IfVersion = &version
}
