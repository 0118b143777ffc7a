package app

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/schema"
	"github.com/synodsync/synod/internal/script"
	"github.com/synodsync/synod/internal/strictyaml"
	"github.com/synodsync/synod/protocol"
)

// maxPolicy bounds a command's capabilities, all of which its reply holds.
const maxPolicy = 32

// scripted is a command that the app declares.
type scripted struct {
	protocol.Command
	function *script.Function
	intent   *schema.Schema
	allow    *script.Rule
}

func (c *compiler) commands(entries strictyaml.Map[commandKeys]) {
	checkEntries(c, "command", entries, maxEntries)
	app := c.app
	app.commands, app.capabilities = map[string]*engine.Command{}, []string{}
	if app.game != nil {
		for _, command := range app.game.Commands() {
			app.commands[command.Name] = command
		}
		app.capabilities = append(app.capabilities, app.game.Capabilities()...)
	}
	for _, entry := range entries {
		c.checkCommandName(entry.Line, entry.Key)
		key, keys := "commands."+entry.Key, entry.Value
		s := scripted{
			Command:  protocol.Command{Name: entry.Key, Capabilities: c.policy(keys.Capabilities), Idempotent: keys.Idempotent == nil || *keys.Idempotent},
			function: c.function(keys.Run),
			intent:   c.schema(key+".intent", keys.Intent),
			allow:    c.restriction(key+".allow", keys.Allow, script.Auth, script.Space),
		}
		app.scripted, app.capabilities = append(app.scripted, s), append(app.capabilities, s.Capabilities...)
	}
	app.capabilities = sortedSet(app.capabilities)
	app.bindScripts(nil)
}

func (c *compiler) checkCommandName(line int, name string) {
	switch {
	case name == protocol.PlayerSync:
		c.fail(line, "every app has the command %q already", name)
	case c.app.commands[name] != nil:
		c.fail(line, "the game has the command %q already", name)
	}
	for part := range strings.SplitSeq(name, "/") {
		if err := protocol.CheckID(part); err != nil {
			c.fail(line, "a part of the command's name %.256q %v", name, err)
		}
	}
}

func (c *compiler) policy(capabilities []text) []string {
	names := []string{}
	for _, name := range capabilities {
		c.checkName(name.Line, "capability", name.Value)
		switch {
		case len(names) == maxPolicy:
			c.fail(name.Line, "a command may have at most %d capabilities", maxPolicy)
			return nil
		case slices.Contains(names, name.Value):
			c.fail(name.Line, "the capability %q is listed twice", name.Value)
		case strings.Contains(name.Value, ",") || name.Value != strings.TrimSpace(name.Value):
			c.fail(name.Line, "the capability %q could not be listed in a header: it has a comma, or a space at one end", name.Value)
		}
		names = append(names, name.Value)
	}
	slices.Sort(names)
	return names
}

func (c *compiler) function(run text) *script.Function {
	colon := strings.LastIndexByte(run.Value, ':')
	if colon < 0 {
		c.fail(run.Line, "run must be written file:function, not %.256q", run.Value)
		return nil
	}
	module := c.module(run.Value[:colon], run.Line)
	if module == nil {
		return nil
	}
	function, err := module.Function(run.Value[colon+1:])
	if err != nil {
		c.fail(run.Line, "%.1024s", err.Error())
	}
	return function
}

// module returns nil after a fault.
func (c *compiler) module(path string, line int) *script.Module {
	name, content, err := c.folder.read(path, line)
	if c.keep(err); c.fault != nil {
		return nil
	}
	if c.modules[name] == nil {
		c.modules[name], err = c.scripts.Module(name, content)
		if fault, ok := errors.AsType[*script.Fault](err); ok {
			err = strictyaml.Errorf(name, fault.Line, "%s", fault.Message)
		}
		c.keep(err)
	}
	return c.modules[name]
}

// bindScripts adds the scripted commands to a.commands.
func (a *App) bindScripts(output func(string)) {
	host := &script.Host{Print: output}
	if game := a.game; game != nil {
		host.GameCapabilities = game.Capabilities()
		host.BeginGame = func(tx *engine.Tx) script.Play { return game.Begin(tx) }
	}
	for _, s := range a.scripted {
		a.commands[s.Name] = s.bind(host)
	}
}

func (s scripted) bind(host *script.Host) *engine.Command {
	command := &engine.Command{Name: s.Name, Capabilities: s.Capabilities, Idempotent: s.Idempotent}
	if s.allow != nil {
		command.Allowed = func(subject engine.Subject) bool { return s.allow.Holds(&script.Input{Subject: subject}) }
		command.Denial = "the command's allow rule does not hold for it"
	}
	command.Run = func(tx *engine.Tx, intent []byte) ([]byte, error) {
		if len(intent) == 0 {
			intent = []byte("{}")
		}
		if s.intent != nil {
			if violations := s.intent.CheckIntent(intent, tx.Subject().Work); len(violations) > 0 {
				return nil, malformed(violations)
			}
		}
		return s.function.Run(host, tx, intent)
	}
	return command
}

func malformed(violations []engine.Violation) *protocol.Problem {
	problem := protocol.Errorf(protocol.CodeInvalidRequest, "the intent does not fit the command's schema: %s", violations[0].Message)
	for _, violation := range violations {
		problem.Violations = append(problem.Violations, protocol.Violation(violation))
	}
	return problem
}

// WithPrint returns the same app, except that what its commands print goes to output.
func (a *App) WithPrint(output func(line string)) *App {
	printing := *a
	printing.commands = maps.Clone(a.commands)
	printing.bindScripts(output)
	return &printing
}

// Commands lists the app's commands by name, with player sync among them.
func (a *App) Commands() []protocol.Command {
	list := []protocol.Command{{Name: protocol.PlayerSync, Capabilities: a.Capabilities(), Idempotent: true}}
	for _, command := range a.commands {
		list = append(list, protocol.Command{Name: command.Name, Capabilities: command.Capabilities, Idempotent: command.Idempotent})
	}
	slices.SortFunc(list, func(a, b protocol.Command) int { return strings.Compare(a.Name, b.Name) })
	return list
}
