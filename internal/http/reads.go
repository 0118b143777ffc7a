package http

import (
	"github.com/synodsync/synod/internal/query"
	"github.com/synodsync/synod/protocol"
)

func getRecord(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindRecord, Collection: x.pathID("collection"), Entity: x.pathID("entity"), Origins: x.origins()})
}

func listRecords(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindRecords, Collection: x.pathID("collection"), After: x.param("after"), Limit: x.limit(), Origins: x.origins()})
}

func listConflicts(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindConflicts, Collection: x.paramID("collection"), Entity: x.paramID("entity"), After: x.param("after"), Limit: x.limit()})
}

func getReceipt(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindReceipt, Name: x.pathID("id")})
}

func getReplica(x *exchange) *protocol.Problem {
	return x.read(&query.Query{Kind: query.KindReplica, Name: x.pathID("replica")})
}
