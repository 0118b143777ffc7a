package app

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/script"
	"github.com/synodsync/synod/internal/strictyaml"
)

// View narrows a pull to some records of one collection.
type View struct {
	Collection string
	where      *script.Rule
	// scope covers the collection's read rule, and adminScope does not.
	scope, adminScope []byte
}

func (c *compiler) views(entries strictyaml.Map[viewKeys]) {
	checkEntries(c, "view", entries, maxEntries)
	c.app.views = map[string]*View{}
	for _, entry := range entries {
		name := entry.Value.Collection
		c.checkName(name.Line, "collection", name.Value)
		of := c.app.collection(name.Value)
		if of == nil || name.Value == otherCollections {
			c.fail(name.Line, "the view %q needs one of the app's collections, and %q is not one", entry.Key, name.Value)
			return
		}
		where := c.restriction("views."+entry.Key+".where", entry.Value.Where, script.Record, script.Entity, script.Auth, script.Space, script.Params)
		scope := func(read *script.Rule) []byte { return condense(spell(spell(nil, name.Value, where), "", read)) }
		c.app.views[entry.Key] = &View{Collection: name.Value, where: where, scope: scope(of.read), adminScope: scope(nil)}
	}
}

// View returns nil if the app has no such view.
func (a *App) View(name string) *View { return a.views[name] }

// Matches reports whether a record of the view's collection passes its filter.
func (v *View) Matches(subject engine.Subject, record *engine.Record, params map[string]string) bool {
	return v.where == nil || v.where.Holds(&script.Input{Subject: subject, Record: record, Params: params})
}

// NeededParams lists, sorted, parameters without which no record can match.
func (v *View) NeededParams() []string {
	if v.where == nil {
		return nil
	}
	return v.where.NeededParams()
}

// Scope stands for the rules that decide what a caller sees through a view, which
// may be nil. It differs between two apps exactly when those rules do.
func (a *App) Scope(caller *engine.Caller, view *View) []byte {
	switch {
	case view != nil && caller.Admin:
		return view.adminScope
	case view != nil:
		return view.scope
	case caller.Admin:
		return nil
	}
	return a.scope
}

// readScope covers the rule of "*", and each collection that departs from it.
func (a *App) readScope() []byte {
	var usual *script.Rule
	var spelt []byte
	if a.others != nil && a.others.read != nil {
		usual = a.others.read
		spelt = spell(spelt, otherCollections, usual)
	}
	for _, name := range slices.Sorted(maps.Keys(a.collections)) {
		if rule := a.collections[name].read; digestOf(rule) != digestOf(usual) {
			spelt = spell(spelt, name, rule)
		}
	}
	if spelt == nil {
		return nil
	}
	return condense(spelt)
}

func digestOf(rule *script.Rule) (digest [sha256.Size]byte) {
	if rule == nil {
		return digest
	}
	return rule.Digest()
}

func spell(spelt []byte, name string, rule *script.Rule) []byte {
	return fmt.Appendf(spelt, "%d:%s%x", len(name), name, digestOf(rule))
}

func condense(spelt []byte) []byte {
	sum := sha256.Sum256(spelt)
	return sum[:]
}
