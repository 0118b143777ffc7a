package openapi

import (
	"fmt"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// edit is a mutation of the task t1, with the id REPLICA-SEQUENCE.
func edit(replica string, sequence int, kind, more string) string {
	if more != "" {
		more = ", " + more
	}
	return fmt.Sprintf(`{"id": "%s-%d", "replica": %[1]q, "sequence": %[2]d, "collection": "tasks", "entity": "t1", "kind": %q%s}`, replica, sequence, kind, more)
}

func retitle(title string, base int) string {
	return fmt.Sprintf(`"base_version": %d, "operations": [{"op": "set", "field": "title", "value": %q}]`, base, title)
}

func push(space string, mutations ...string) request {
	return post("/v1/spaces/"+space+"/push", `{"mutations": [`+strings.Join(mutations, ",")+`]}`)
}

func (t tour) mutations() {
	const team = "/v1/spaces/team"
	t.ana.ok(push("team",
		edit("laptop", 1, "create", retitle("A", 0)),
		edit("laptop", 2, "update", retitle("B", 1)+`, "depends_on": "laptop-1", "expected_version": 1`),
		edit("laptop", 3, "update", retitle("B", 2)),
		edit("laptop", 4, "update", retitle("", 2)),
		edit("laptop", 5, "delete", `"expected_version": 9`),
		edit("laptop", 6, "restore", ""),
		edit("laptop", 9, "delete", ""),
		edit("laptop", 10, "delete", ""),
	), "applied", "noop", "violations", `"precondition"`, "entity_exists", "expected_sequence_7", "skipped")
	t.ana.ok(push("team", edit("laptop", 1, "create", retitle("A", 0))), `"replayed":true`)
	t.ana.ok(malformed(push("team", edit("laptop", 7, "rename", ""))), "invalid_mutation")
	t.ben.ok(push("team", edit("laptop", 7, "delete", "")), "replica_not_yours")

	t.ben.ok(post(team+"/push", `{"on_conflict": "pull", "mutations": [`+edit("phone", 1, "update", retitle("C", 1))+`]}`), "pull_required")
	const twoFields = `"base_version": 1, "operations": [{"op": "unset", "field": "title", "from": "A"}, {"op": "set", "field": "due", "value": null}]`
	t.ben.ok(push("team", edit("phone", 1, "update", twoFields), edit("phone", 2, "update", twoFields+`, "atomic": false`)), `"conflict"`, "partial")
	group := decode[protocol.Groups](t.T, t.ana.ok(get(team+"/conflicts?collection=tasks&entity=t1&limit=5"), `"held"`, `"unset"`)).Groups[0]
	resolution := fmt.Sprintf(`, "resolution": {"group": %q, "revision": %d, "candidates": [%q]}`, group.ID, group.Revision, group.Candidates[0].ID)
	t.ana.ok(push("team", edit("laptop", 7, "resolve", retitle("D", 3)+resolution)), "applied")
	t.ana.want(400, get(team+"/conflicts?after=nowhere"))

	t.ana.want(400, malformed(post(team+"/push", `{"mutations": [{"sequence": "one"}]}`)))
	t.ana.want(409, post(team+"/push", `{"epoch": 1, "mutations": []}`), "epoch_changed")
	t.ana.want(409, push("team").with("Synod-Epoch", "1"))
	t.ana.want(413, malformed(push("team", strings.Repeat(edit("laptop", 1, "delete", "")+",", protocol.MaxPushMutations)+"{}")))

	t.ana.ok(get(team+"/receipts/laptop-2"), "depends_on", "expected_version")
	t.ana.ok(get(team+"/receipts/laptop-7"), "resolution")
	t.ben.want(404, get(team+"/receipts/laptop-2"))
	t.ana.ok(get(team+"/replicas/laptop?consistency=linearizable"), `"acknowledged":7`)
	t.ben.want(403, get(team+"/replicas/laptop"))
}

func (t tour) records() {
	const plain, task = "/v1/spaces/plain", "/v1/spaces/plain/records/tasks/a%2Fb"
	written := decode[protocol.Result](t.T, t.ana.ok(put(task, `{"title": "A", "due": 1}`).with("If-None-Match", "*").key("first")))
	t.ana.ok(get(plain + "/receipts/" + written.ID))
	t.ana.want(409, put(task, `{"title": "B"}`).key("first"), "identity_reused")
	t.ana.want(412, put(task, `{"title": "B"}`).with("If-Match", `"7"`), `"precondition"`)
	t.ana.want(422, put(task, `{"title": 1}`).key("second"), "violations")
	t.ana.want(422, put(task, `{"title": 1}`).key("second"), `"replayed":true`)
	t.ana.want(409, put(plain+"/records/ghosts/g", `{}`), "unknown_collection")
	t.ana.want(403, put(plain+"/records/seats/A1", `{}`))
	t.ana.want(400, malformed(put(task, `[]`)))

	t.ana.ok(patch(task, `{"set": {"done": true}, "unset": ["due"]}`).with("If-Match", "*").key("third"))
	t.ana.want(404, patch(plain+"/records/tasks/none", `{}`), "entity_not_found")
	t.ana.want(400, malformed(patch(task, `{"title": "B"}`)))
	t.ana.ok(put(plain+"/records/tasks/other", `{"title": "B"}`).key("fourth"))
	t.ana.ok(put(plain+"/records/notes/n", `{}`).key("fifth"))
	t.ana.want(410, put(task, `{"title": "A", "due": 1}`).with("If-None-Match", "*").key("first"), `"succeeded":true`)

	t.ana.ok(get(task+"?origins=true"), `"integration":"web"`)
	t.ana.want(400, malformed(get(task+"?consistency=eventual")))
	t.ana.ok(get(plain+"/records/tasks?limit=1&origins=true"), `"next"`)
	t.ana.ok(get(plain+"/records/tasks?after=b"), `"entity":"other"`)

	t.ana.want(409, remove(task).with("Synod-Epoch", "1"), "reset_required")
	t.ana.ok(remove(task).key("sixth"))
	t.ana.want(404, remove(task), "entity_deleted")
	t.ana.want(404, get(task))
}

func (t tour) commands() {
	const space = "/v1/spaces/commands"
	call := func(name, intent string) request {
		return post(space+"/commands/"+strings.ReplaceAll(name, "/", "%2F"), intent)
	}
	t.ana.ok(get("/v1/commands"), "seats/reserve")
	tag := t.ana.ok(get("/v1/catalog"), "potion_pack").Header.Get("ETag")
	t.ana.want(304, get("/v1/catalog").with("If-None-Match", tag))
	t.ana.ok(get("/metrics"), `synod_requests_total{route="/v1/catalog",status="304"} 1`)

	t.ana.ok(get(space+"/projections/tickets"), `"state_revision":0`)
	envelope := decode[protocol.Envelope](t.T, t.ana.ok(call("seats/reserve", `{"seat": "A1"}`).key("k1"), `"sold":1`))
	t.ana.want(404, get(space+"/receipts/"+envelope.MutationID))
	t.ana.want(422, call("seats/reserve", `{"seat": "A1"}`).key("k2"), "seat_taken")
	t.ana.want(409, call("seats/reserve", `{"seat": "A2"}`).key("k1"), "identity_reused")
	t.ana.want(500, call("seats/reserve", `{}`).key("k3"), "script_failed")
	t.ana.want(400, call("seats/reserve", `{"seat": "A2"}`), "idempotency_key_required")
	t.ana.want(400, malformed(call("seats/reserve", `[]`).key("k3")))
	t.ana.want(404, call("seats/burn", `{}`).key("k3"), "unknown_command")
	t.ana.want(403, call("player/grant", `{"grant": {}}`).key("k3"))
	t.ana.ok(call("shop/purchase", `{"offer": "potion_pack"}`).key("k3").with("Synod-Capabilities", "economy,mail"), "balances")
	t.ana.ok(call("player/sync", ""), "tickets", "stamina")
	t.ana.ok(post(space+"/commands/player%2Fsync?consistency=stale", `{"capabilities": ["unheard_of"]}`))
	t.ana.ok(get(space+"/projections/economy"), `"amount":900`)
	t.ana.want(404, get(space+"/projections/unheard_of"))
}

func (t tour) feed() {
	const pull, hints = "/v1/spaces/team/pull", "/v1/spaces/team/notifications"
	cursor := decode[protocol.Page](t.T, t.ana.ok(get(pull+"?limit=10"), `"entity":"t1"`)).Cursor
	t.ana.ok(get(pull+"?cursor=0&wait=1"), `"kind":"record"`, `"kind":"conflict"`, `"kind":"mutation"`)
	t.ana.ok(get(pull+"?cursor=0&view=titled&param.title=B"), `"kind":"left"`)
	t.ana.ok(get("/v1/spaces/plain/pull?cursor=last:1"), `"kind":"deleted"`)
	t.ana.ok(get("/v1/spaces/commands/pull?cursor=0"), `"kind":"command"`, `"kind":"projection"`)
	for _, path := range []string{pull, hints} {
		t.ana.want(400, get(path+"?cursor=garbled"), "invalid_cursor")
		t.ana.want(404, get(path+"?view=unheard_of"))
		t.ben.want(409, get(path+"?cursor="+cursor), "scope_changed")
	}

	changed := get(hints+"?exclude_own=tablet").with("Last-Event-ID", cursor)
	changed.last, changed.then = "changed", func() { t.ben.ok(put("/v1/spaces/team/records/notes/n", `{}`)) }
	t.ana.ok(changed)
	pages := get(pull).with("Accept", eventStream).with("Last-Event-ID", cursor)
	pages.last, pages.then = "error", func() { t.admin.ok(remove("/v1/spaces/team")) }
	t.ana.ok(pages, "event: page", `"reason":"erased"`)
}
