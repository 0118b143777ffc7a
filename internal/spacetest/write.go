package spacetest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/intake"
	"github.com/synodsync/synod/protocol"
)

// fill makes a request of a step, by way of the body that a client would send.
func (c *Client) fill(request *engine.Request, verb, rest string) (problem *protocol.Problem) {
	if verb == "push" {
		return c.push(request, rest)
	}
	s := parseStep(c.tb, rest)
	defer s.finish()
	request.Epoch = s.epoch()
	switch verb {
	case "put", "patch", "delete":
		request.Write, problem = c.plainWrite(verb, s, &request.Caller)
	case "call":
		request.Call = &engine.Call{Command: s.shift(), Known: s.list("known")}
		request.Call.Intent, problem = intake.Intent([]byte(s.shift()))
		if key := s.option("key"); key != "" {
			request.Call.SetKey(key, &request.Caller)
		}
	case "sync":
		request.Sync = &engine.Sync{Capabilities: c.Spaces.Running().Rules.Capabilities()}
	case "claim":
		id := s.shift()
		request.Space, request.Claim = engine.ClaimSpace(id), &engine.Claim{Space: c.Space, IDs: []string{id}}
	case "prune":
		request.PruneThrough = s.number(s.shift())
	case "erase":
		request.Erase = true
	case "sweep":
		if id := s.option("claim"); id != "" {
			request.Space = engine.ClaimSpace(id)
		}
	default:
		c.tb.Fatalf("there is no step %q", verb)
	}
	return problem
}

// epoch reads an epoch, which scripts count from the founding one.
func (s *step) epoch() *int64 {
	if since := s.optionalNumber("epoch"); since != nil {
		return new(Epoch + *since)
	}
	return nil
}

// marshal keeps values as they were written, so that intake sees every spelling.
func (c *Client) marshal(body any) []byte {
	data, err := json.Marshal(body, jsontext.PreserveRawStrings(true))
	c.must(err)
	return data
}

func (c *Client) push(request *engine.Request, text string) *protocol.Problem {
	var body protocol.Push
	var foreign []bool
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		for _, text := range counted(part) {
			s := parseStep(c.tb, text)
			body.Epoch = cmp.Or(s.epoch(), body.Epoch)
			body.OnConflict = cmp.Or(protocol.OnConflict(s.option("on_conflict")), body.OnConflict)
			if len(s.words) > 0 {
				foreign = append(foreign, s.flag("foreign"))
				body.Mutations = append(body.Mutations, c.mutation(s))
			}
			s.finish()
		}
	}
	parsed, problem := intake.Push(c.marshal(body))
	request.Epoch, request.Push = parsed.Epoch, parsed.Push
	for i := 0; i < len(foreign) && problem == nil; i++ {
		request.Push.Items[i].Foreign = foreign[i]
	}
	return problem
}

var identityPattern = regexp.MustCompile(`^(.*?)(\d*)$`)

func (c *Client) mutation(s *step) protocol.Mutation {
	identity := identityPattern.FindStringSubmatch(s.shift())
	m := protocol.Mutation{
		ID: cmp.Or(s.option("id"), identity[0]), Replica: identity[1], Sequence: s.number(identity[2]),
		Kind: protocol.Kind(s.shift()), DependsOn: s.option("after"), ExpectedVersion: s.optionalNumber("expect"),
	}
	m.Collection, m.Entity, m.BaseVersion = s.target()
	m.Operations = s.operations()
	if atomic := s.option("atomic"); atomic != "" {
		m.Atomic = new(atomic == "true")
	}
	if group, revision, found := strings.Cut(s.option("group"), "@"); found {
		m.Resolution = &protocol.Resolution{Group: c.unalias(group), Revision: s.number(revision)}
		for _, mutation := range s.list("close") {
			id := c.candidates[[2]string{m.Resolution.Group, c.unalias(mutation)}]
			m.Resolution.Candidates = append(m.Resolution.Candidates, cmp.Or(id, mutation))
		}
	}
	return m
}

var rangePattern = regexp.MustCompile(`^(-?[a-z]+)(\d+)\.\.(\d+)(.*)$`)

// operations takes all the words that are left.
func (s *step) operations() (operations []protocol.Operation) {
	for len(s.words) > 0 {
		word := s.shift()
		parts := rangePattern.FindStringSubmatch(word)
		if parts == nil {
			operations = append(operations, operation(word))
			continue
		}
		for i := s.number(parts[2]); i <= s.number(parts[3]); i++ {
			operations = append(operations, operation(fmt.Sprint(parts[1], i, parts[4])))
		}
	}
	return operations
}

func operation(word string) protocol.Operation {
	word, from, _ := strings.Cut(word, "<")
	name, text, _ := strings.Cut(word, "=")
	op := protocol.Operation{Op: protocol.OpSet, Field: name, Value: value(text), From: value(from)}
	if field, unset := strings.CutPrefix(name, "-"); unset {
		op.Op, op.Field = protocol.OpUnset, field
	}
	if text == "" {
		op.Value = nil
	}
	if from == "" {
		op.From = nil
	}
	return op
}

func (c *Client) plainWrite(verb string, s *step, caller *engine.Caller) (w *engine.Write, problem *protocol.Problem) {
	w = &engine.Write{Method: engine.MethodDelete, IfLive: s.flag("if_live"), IfAbsent: s.flag("if_absent"), IfVersion: s.optionalNumber("if")}
	w.Collection, w.Entity, _ = s.target()
	patch := protocol.Patch{Set: map[string]jsontext.Value{}}
	for _, op := range s.operations() {
		if op.Op == protocol.OpSet {
			patch.Set[op.Field] = op.Value
		} else {
			patch.Unset = append(patch.Unset, op.Field)
		}
	}
	switch verb {
	case "put":
		w.Method = engine.MethodPut
		w.Operations, problem = intake.Put(c.marshal(patch.Set))
	case "patch":
		w.Method = engine.MethodPatch
		w.Operations, problem = intake.Patch(c.marshal(patch))
	}
	if key := s.option("key"); key != "" {
		w.SetKey(key, caller)
	}
	return w, problem
}
