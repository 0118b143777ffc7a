package engine

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/synodsync/synod/protocol"
)

// Command is an intent that the server judges, written in Go or in a script.
type Command struct {
	Name string
	// Capabilities is the command's policy, sorted: all that it may change, and
	// all that its reply shows.
	Capabilities []string
	Idempotent   bool
	// Allowed, if set, says who may call it. An admin always may.
	Allowed func(Subject) bool
	// Denial tells a caller that is not allowed what it lacks.
	Denial string
	// Run returns the command's result as JSON. If it returns an error, all it did
	// is undone. A *Refusal is stored for the key; anything else is not, and should
	// be a *protocol.Problem.
	Run func(tx *Tx, intent []byte) (result []byte, err error)
}

// Refusal is a command's own lasting no.
type Refusal struct {
	Code       protocol.Code
	Message    string
	Violations []Violation
}

// Refuse returns a refusal with a formatted message.
func Refuse(code protocol.Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s (%s)", r.Message, r.Code) }

// call runs a command, unless its key says that it has been run.
func (r *run) call(call *Call) Reply {
	if call.Key != "" {
		if reply, known := r.replay(call.Key, call.Fingerprint); known {
			return reply
		}
	}
	command := r.env.Rules.Command(call.Command)
	if problem := r.checkCall(call, command); problem != nil {
		return Reply{Problem: problem}
	}

	mark := r.state.Mark()
	tx := r.begin(command.Capabilities)
	output, err := command.Run(tx, call.Intent)
	var envelope *Envelope
	if err == nil {
		envelope = tx.commit(&Audit{Command: call.Command, Intent: call.Intent, Output: output})
	} else {
		r.state.Undo(mark)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused {
			return Reply{Problem: failure(err)}
		}
		envelope = &Envelope{Result: Result{Status: protocol.StatusRejected, Reason: refusal.Code, Message: refusal.Message, Violations: refusal.Violations}}
	}
	if call.Key != "" {
		r.remember(call.Key, call.Fingerprint, err == nil, envelope)
	}
	return Reply{Envelope: envelope}
}

func (r *run) checkCall(call *Call, command *Command) *protocol.Problem {
	caller := &r.request.Caller
	switch {
	case command == nil:
		return protocol.Errorf(protocol.CodeUnknownCommand, "the app has no command %q", call.Command)
	case command.Idempotent && call.Key == "":
		return protocol.Errorf(protocol.CodeKeyRequired, "command %q needs an %s header", call.Command, protocol.HeaderIdempotencyKey)
	case !caller.Admin && command.Allowed != nil && !command.Allowed(Subject{Space: r.request.Space, Caller: caller, Work: &r.work}):
		return protocol.Errorf(protocol.CodeForbidden, "this token may not call %q: %s", call.Command, command.Denial)
	}
	return nil
}

func failure(err error) *protocol.Problem {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return problem
	}
	return protocol.Errorf(protocol.CodeInternal, "the command failed: %v", err)
}

// sync stores what the clock and the app have changed in the capabilities that
// have been stored, and returns them all.
func (r *run) sync(sync *Sync) Reply {
	projections, stale := Project(r.state, r.env.Rules, sync.Capabilities, r.now)
	if len(stale) > 0 {
		r.begin(stale).commit(new(Audit))
		projections, _ = Project(r.state, r.env.Rules, sync.Capabilities, r.now)
	}
	return Reply{Envelope: &Envelope{Projections: projections}}
}

// Project returns capabilities as they are stored, and the names of those that
// a [Sync] at this time would change.
func Project(r Reader, rules Rules, capabilities []string, now int64) (projections []Projection, stale []string) {
	for _, name := range capabilities {
		stored := GetCapability(r, name)
		projections = append(projections, Projection{Capability: name, Revision: stored.Revision, Snapshot: stored.Document.Snapshot})
		if stored.Revision > 0 && !bytes.Equal(rules.Refresh(name, stored.Document, now).Snapshot, stored.Document.Snapshot) {
			stale = append(stale, name)
		}
	}
	return projections, stale
}
