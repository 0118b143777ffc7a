package render

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/protocol"
)

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Answer

// Answer is a finished reply, on its way to the node that took the request.
type Answer struct {
	Status int
	// Epoch and Version, unless 0, become the Synod-Epoch and ETag headers.
	Epoch, Version int64
	Body           []byte `msg:",zerocopy"`
	// Cursor, More and Empty describe a page of the feed.
	Cursor      string
	More, Empty bool
}

// OK is a successful answer.
func OK(body JSON) Answer {
	return Answer{Status: http.StatusOK, Body: body.Raw("\n")}
}

// Encode is a successful answer with one of protocol's types.
func Encode(value any) Answer {
	// These types always encode, once bytes that are not UTF-8 may become U+FFFD.
	body, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return OK(body)
}

// Problem is the answer that reports an error.
func Problem(problem *protocol.Problem) Answer {
	answer := Encode(problem)
	answer.Status = problem.Status
	return answer
}

// Failed reports whether the body is a [protocol.Problem].
func (a *Answer) Failed() bool { return a.Status >= http.StatusBadRequest }
