package spacetest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/synodsync/synod/protocol"
)

// Workload makes up steps that write. It keeps to few names, so that they meet.
type Workload struct {
	// Spaces are those that it writes to.
	Spaces []string

	client *Client
	random *rand.Rand
	// earlier has the pushes so far by space and actor, to be sent again.
	earlier map[string][]string
	made    int
}

// NewWorkload deploys a first app, and returns a workload for it.
func NewWorkload(client *Client, random *rand.Rand) *Workload {
	w := &Workload{Spaces: []string{"s", "s2", "team"}, client: client, random: random, earlier: map[string][]string{}}
	client.Do(w.App())
	return w
}

func (w *Workload) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

// The read rules of a workload's apps.
const (
	ReadAll    = `True`
	ReadOwn    = `record.get("owner") in (None, auth.actor)`
	ReadNonOne = `record.get("a") != 1`
)

const appStep = `app
collections:
  notes: {read: '%s', fields: {b: {conflicts: %s}}}
  tasks: {read: '` + ReadOwn + `', schema: {properties: {b: {maximum: 2}}}}
views:
  by_a: {collection: notes, where: 'str(record.get("a")) == params["a"]'}
commands:
  shuffle: {run: "c.star:shuffle", capabilities: [tally]}
retention: {commits: %s, bytes: %s, envelopes: 3, keys: 2h}
-- c.star
def shuffle(ctx, intent):
    page = ctx.list("notes", limit=4)
    for entity, fields in page[:2]:
        ctx.put("notes", entity, {"a": ctx.random(3), "owner": ctx.auth.actor})
    if len(page) == 4:
        ctx.delete("notes", page[ctx.random(4)][0])
    ctx.put("notes", intent["entity"], {"a": ctx.random(3)})
    ctx.state("tally")["seen"] = [entity for entity, _ in ctx.list("notes")]
    if ctx.random(4) == 0:
        refuse("unlucky", "Try again.")
    return {"at": ctx.now}`

// App returns a step that deploys an app.
func (w *Workload) App() string {
	return fmt.Sprintf(appStep, w.pick(ReadAll, ReadOwn, ReadNonOne), w.pick("preserve", "server_wins", "client_wins", "reject"), w.pick("1h", "30d"), w.pick("20000", "1000000"))
}

// Next moves the client to some actor, space and time, and returns a step for it.
func (w *Workload) Next() string {
	c, actor := w.client, w.pick("ana", "bob", "root")
	c.Do("as " + actor + when(actor == "root", " admin"))
	c.Space = w.pick(w.Spaces...)
	c.Now += w.random.Int64N(60_000) - 5_000
	key := when(w.random.IntN(2) == 0, fmt.Sprint(" key:k", w.random.IntN(40)))
	switch n := w.random.IntN(200); {
	case n < 1:
		return "erase"
	case n < 3:
		return w.App()
	case n < 6:
		return fmt.Sprint("prune ", 1+w.random.IntN(100))
	case n < 8:
		return "sweep"
	case n < 12:
		return fmt.Sprint("claim m", w.random.IntN(5))
	case n < 26:
		return fmt.Sprintf(`call shuffle {"entity":%q} key:k%d`, w.entity(), w.random.IntN(40))
	case n < 60:
		return w.pick("put ", "patch ") + w.target() + w.operations() + key
	case n < 68:
		return "delete " + w.target() + key
	case n < 80 && len(w.earlier[c.Space+actor]) > 0:
		return w.pick(w.earlier[c.Space+actor]...)
	default:
		step := w.push(actor)
		w.earlier[c.Space+actor] = append(w.earlier[c.Space+actor], step)
		return step
	}
}

func (w *Workload) entity() string { return w.pick("a", "ab", "b", "c", "d", "e", "f", "~") }
func (w *Workload) target() string { return w.pick("notes/", "notes/", "tasks/") + w.entity() }

func (w *Workload) operations() string {
	return w.pick("", " a=0", " a=1", " a=2", " -a") + w.pick("", " b=1", " b=2", " b=3") + w.pick("", "", " owner=ana", " owner=bob", " -owner")
}

// push starts from the replica's acknowledgement, so most of it is processed.
func (w *Workload) push(actor string) string {
	c, replica := w.client, actor+w.pick("_phone", "_tablet")
	sequence := Decode[protocol.Replica](c.Shard, c.Read(c.Query("replica "+replica)).Body).Acknowledged
	var mutations []string
	for target, previous := w.target(), ""; len(mutations) == 0 || w.random.IntN(2) == 0; {
		sequence++
		w.made++
		text := w.mutation(target)
		if !strings.HasPrefix(text, "resolve") {
			text += when(previous != "" && w.random.IntN(2) == 0, " after:"+previous)
			previous = fmt.Sprint("m", w.made)
		}
		mutations = append(mutations, fmt.Sprintf("%s%d %s id:m%d", replica, sequence, text, w.made))
	}
	return "push " + strings.Join(mutations, "; ") + when(w.random.IntN(10) == 0, " on_conflict:pull")
}

func (w *Workload) mutation(target string) string {
	switch kind := w.pick("create", "create", "update", "update", "update", "update", "delete", "restore", "resolve"); kind {
	case "create":
		return "create " + target + w.operations()
	case "delete", "restore":
		return kind + " " + target
	case "resolve":
		if text := w.resolution(); text != "" {
			return text
		}
	}
	return fmt.Sprint("update ", target, "@", w.random.Int64N(w.version(target)+1), w.operations(), w.pick("", " atomic:false", " atomic:false", " expect:2"))
}

func (w *Workload) version(target string) int64 {
	return w.client.Read(w.client.Query("get " + target)).Version
}

// resolution closes some candidates of an open group, if there is one.
func (w *Workload) resolution() string {
	c := w.client
	groups := Decode[protocol.Groups](c.Shard, c.Read(c.Query("conflicts")).Body).Groups
	if len(groups) == 0 {
		return ""
	}
	g := groups[w.random.IntN(len(groups))]
	var ids []string
	for _, candidate := range g.Candidates {
		if !candidate.Resolved && (ids == nil || w.random.IntN(4) > 0) {
			ids = append(ids, candidate.ID)
		}
	}
	target := g.Collection + "/" + g.Entity
	return fmt.Sprintf("resolve %s@%d %s=%d group:%s@%d close:%s", target, w.version(target), g.Field, w.random.IntN(3), g.ID, g.Revision, strings.Join(ids, ","))
}
