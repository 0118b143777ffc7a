package app

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/game"
	"github.com/synodsync/synod/internal/schema"
	"github.com/synodsync/synod/internal/script"
	"github.com/synodsync/synod/internal/strictyaml"
	"github.com/synodsync/synod/protocol"
)

// maxEntries bounds the collections, the views and the commands of an app.
const maxEntries = 1000

// compiler builds an app. It keeps the first fault, and does nothing costly after it.
type compiler struct {
	app     *App
	folder  *folder
	scripts *script.Compiler
	modules map[string]*script.Module
	// lines are those of app.yaml.
	lines []string
	fault error
}

func compile(f *folder) (*App, error) {
	_, content, err := f.readSettings(manifestPath, 1)
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := strictyaml.Decode(manifestPath, content, &m); err != nil {
		return nil, err
	}
	c := compiler{
		app: new(App), folder: f, lines: strings.Split(content, "\n"),
		scripts: script.NewCompiler(), modules: map[string]*script.Module{},
	}
	c.mapping(m.Auth)
	c.app.access = c.rule("access", m.Access, script.Space, script.Auth)
	c.collections(m.Collections)
	c.views(m.Views)
	c.game(m.Game)
	c.commands(m.Commands)
	c.mutationIDs(m.MutationIDs)
	c.retention(m.Retention)
	if c.fault != nil {
		return nil, c.fault
	}
	c.app.files = f.files
	return c.app, nil
}

func faultAt(line int, format string, args ...any) error {
	return strictyaml.Errorf(manifestPath, line, format, args...)
}

func (c *compiler) keep(err error) {
	if c.fault == nil {
		c.fault = err
	}
}

func (c *compiler) fail(line int, format string, args ...any) { c.keep(faultAt(line, format, args...)) }

func (c *compiler) checkName(line int, what, name string) {
	if err := protocol.CheckID(name); err != nil {
		c.fail(line, "the name of a %s %v", what, err)
	}
}

// checkEntries checks how many entries there are, and their names.
func checkEntries[T any](c *compiler, what string, entries strictyaml.Map[T], limit int) {
	for i, entry := range entries {
		if c.checkName(entry.Line, what, entry.Key); i == limit {
			c.fail(entry.Line, "there may be at most %d %ss", limit, what)
		}
	}
}

// blockStart matches a line of YAML whose text begins on the next.
var blockStart = regexp.MustCompile(`(?:^|\s)([|>])[-+\d]*\s*(?:#.*)?$`)

// rule returns nil for one that is left out.
func (c *compiler) rule(key string, e expression, variables ...script.Variable) *script.Rule {
	if !e.Set() || c.fault != nil {
		return nil
	}
	source := string(e.Value)
	switch source {
	case "true":
		source = "True"
	case "false":
		source = "False"
	}
	rule, err := c.scripts.Rule(source, variables...)
	if fault, ok := errors.AsType[*script.Fault](err); ok {
		c.fail(c.lineWithin(e.Line, fault.Line), "%s: %s%s", key, fault.Message, hint(fault, variables))
	} else {
		c.keep(err)
	}
	return rule
}

// lineWithin finds in app.yaml a line of the text that starts at start. Only a
// literal block keeps its lines apart.
func (c *compiler) lineWithin(start, line int) int {
	switch block := blockStart.FindStringSubmatch(c.lines[min(start, len(c.lines))-1]); {
	case block == nil:
		return start
	case block[1] == ">":
		return start + 1
	}
	return start + line
}

func hint(fault *script.Fault, variables []script.Variable) string {
	if !strings.HasPrefix(fault.Message, "undefined") {
		return ""
	}
	names := make([]string, len(variables))
	for i, variable := range variables {
		names[i] = string(variable)
	}
	return "; this rule sees " + strings.Join(names, ", ")
}

// schema returns nil for one that is left out.
func (c *compiler) schema(key string, source strictyaml.JSON) *schema.Schema {
	if source.Text == nil || c.fault != nil {
		return nil
	}
	compiled, err := schema.Compile(source.Text)
	locate := func(fault *schema.Fault) error {
		return faultAt(source.Line(fault.Pointer), "%s%.256s: %.1024s", key, fault.Pointer, fault.Message)
	}
	if fault, ok := errors.AsType[*schema.Fault](err); ok {
		err = locate(fault)
	}
	if c.keep(err); err == nil && compiled.Misspelt != nil && c.app.slip == nil {
		c.app.slip = locate(compiled.Misspelt)
	}
	return compiled
}

func (c *compiler) game(path text) {
	if !path.Set() || c.fault != nil {
		return
	}
	name, content, err := c.folder.readSettings(path.Value, path.Line)
	if err == nil {
		c.app.game, err = game.Load(name, content)
	}
	c.keep(err)
}

func (c *compiler) mutationIDs(setting text) {
	if setting.Set() && setting.Value != "space" && setting.Value != "cluster" {
		c.fail(setting.Line, "mutation_ids must be space or cluster, not %.40q", setting.Value)
	}
	c.app.clusterIDs = setting.Value == "cluster"
}

func (c *compiler) retention(keys retentionKeys) {
	r := engine.DefaultRetention()
	if keys.Commits.Set() {
		if r.Commits = time.Duration(keys.Commits.Value); r.Commits < time.Millisecond {
			c.fail(keys.Commits.Line, "retention.commits must be at least 1ms")
		}
	}
	if keys.Keys.Set() {
		if r.Keys = time.Duration(keys.Keys.Value); r.Keys < time.Millisecond {
			c.fail(keys.Keys.Line, "retention.keys must be at least 1ms")
		}
	}
	if keys.Bytes.Set() {
		if r.Bytes = int64(keys.Bytes.Value); r.Bytes == 0 {
			c.fail(keys.Bytes.Line, "retention.bytes must be more than 0")
		}
	}
	if keys.Envelopes.Set() {
		if r.Envelopes = keys.Envelopes.Value; r.Envelopes < 0 {
			c.fail(keys.Envelopes.Line, "retention.envelopes may not be negative")
		}
	}
	c.app.retention = r
}
