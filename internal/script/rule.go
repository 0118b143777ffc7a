package script

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/synodsync/synod/internal/canonical"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// Variable is a name that a rule may be allowed to see.
type Variable string

// The variables, which stand for the members of [Input].
const (
	Auth   Variable = "auth"
	Space  Variable = "space"
	Entity Variable = "entity"
	Record Variable = "record"
	Old    Variable = "old"
	New    Variable = "new"
	Kind   Variable = "kind"
	Params Variable = "params"
	Claims Variable = "claims"
)

// Input is what a rule is evaluated on. The rule's cost goes to Subject.Work,
// unless that is nil.
type Input struct {
	engine.Subject
	Record, Old, New *engine.Record
	Kind             protocol.Kind
	Params           map[string]string
	// Claims is a JSON object.
	Claims []byte
}

// Rule is a compiled expression.
type Rule struct {
	machines *machines
	function starlark.Value
	// used lists the variables that it mentions, which are its parameters.
	used   []Variable
	needed []string
	digest [sha256.Size]byte
}

// Rule compiles an expression that sees the given variables. It may span lines.
func (c *Compiler) Rule(text string, variables ...Variable) (*Rule, error) {
	body, err := parseRule(text)
	if err != nil {
		return nil, err
	}
	rule := &Rule{machines: c.machines, needed: neededParams(body), digest: digest(body)}
	if rule.used, err = mentioned(body, variables); err != nil {
		return nil, err
	}
	var r rewriter
	if body = r.expression(body); r.fault != nil {
		return nil, r.fault
	}

	const name = "$rule"
	at := syntax.Start(body)
	lambda := &syntax.LambdaExpr{Lambda: at, Body: body}
	for _, variable := range rule.used {
		lambda.Params = append(lambda.Params, ident(at, string(variable)))
	}
	compiled, err := program(&syntax.File{Options: dialect(), Stmts: []syntax.Stmt{assignment(at, ident(at, name), lambda)}}, c.ruleNames)
	if err != nil {
		return nil, err
	}
	globals, err := compiled.Init(new(starlark.Thread), c.ruleNames)
	rule.function = globals[name]
	return rule, err
}

func parseRule(text string) (syntax.Expr, error) {
	if err := checkLength(text); err != nil {
		return nil, err
	}
	text = strings.TrimRight(text, " \t\n")
	// Within parentheses, line breaks and indentation mean nothing.
	parsed, err := dialect().ParseExpr("", "("+text+"\n)", 0)
	if err != nil {
		fault := syntaxFault(err)
		if lines := 1 + strings.Count(text, "\n"); fault.Line > lines {
			fault = &Fault{Line: lines, Message: "the expression is incomplete"}
		}
		return nil, fault
	}
	whole, ok := parsed.(*syntax.ParenExpr)
	if !ok {
		return nil, &Fault{Line: 1, Message: "this is not one expression"}
	}
	return whole.X, nil
}

// mentioned also refuses a field that a variable cannot have, since a rule that
// fails would say no without saying why.
func mentioned(body syntax.Expr, variables []Variable) (used []Variable, err error) {
	variableOf := func(node syntax.Node) Variable {
		if name, ok := node.(*syntax.Ident); ok && slices.Contains(variables, Variable(name.Name)) {
			return Variable(name.Name)
		}
		return ""
	}
	syntax.Walk(body, func(node syntax.Node) bool {
		if variable := variableOf(node); variable != "" && !slices.Contains(used, variable) {
			used = append(used, variable)
		}
		if dot, ok := node.(*syntax.DotExpr); ok && err == nil {
			if message := checkField(variableOf(dot.X), dot.Name.Name); message != "" {
				err = &Fault{Line: int(dot.Dot.Line), Message: clip(message)}
			}
		}
		return true
	})
	return used, err
}

func checkField(variable Variable, field string) string {
	switch variable {
	case Auth:
		if fields := new(auth).AttrNames(); !slices.Contains(fields, field) {
			return fmt.Sprintf("auth has no .%s; it has %s", field, strings.Join(fields, ", "))
		}
	case Record, Old, New, Params, Claims:
		if !slices.Contains(new(dict).AttrNames(), field) {
			return fmt.Sprintf("%[1]s is a dict and has no .%[2]s; write %[1]s.get(%[2]q)", variable, field)
		}
	}
	return ""
}

func digest(body syntax.Expr) (sum [sha256.Size]byte) {
	hash := sha256.New()
	var open []syntax.Node
	syntax.Walk(body, func(node syntax.Node) bool {
		if node == nil {
			if _, paren := open[len(open)-1].(*syntax.ParenExpr); !paren {
				fmt.Fprint(hash, ")")
			}
			open = open[:len(open)-1]
			return true
		}
		open = append(open, node)
		switch node := node.(type) {
		case *syntax.ParenExpr:
		case *syntax.Ident:
			fmt.Fprintf(hash, "(name %s", node.Name)
		case *syntax.Literal:
			fmt.Fprintf(hash, "(%T %q", node.Value, fmt.Sprint(node.Value))
		case *syntax.BinaryExpr:
			fmt.Fprintf(hash, "(binary %s", node.Op)
		case *syntax.UnaryExpr:
			fmt.Fprintf(hash, "(unary %s", node.Op)
		case *syntax.SliceExpr:
			fmt.Fprint(hash, "(slice ", node.Lo != nil, node.Hi != nil)
		default:
			fmt.Fprintf(hash, "(%T", node)
		}
		return true
	})
	hash.Sum(sum[:0])
	return sum
}

// Digest is the same for two rules exactly when they differ at most in layout,
// comments, parentheses and the spelling of literals.
func (r *Rule) Digest() [sha256.Size]byte { return r.digest }

// NeededParams lists, sorted, keys of params without which the rule cannot hold.
func (r *Rule) NeededParams() []string { return r.needed }

// Always reports whether the rule is just True.
func (r *Rule) Always() bool { return r.digest == digest(&syntax.Ident{Name: "True"}) }

// Holds reports whether the rule's value is true. One that fails does not hold.
func (r *Rule) Holds(input *Input) bool {
	m := r.machines.start(RuleSteps)
	value, err := r.evaluate(m, input)
	holds := err == nil && bool(value.Truth()) && !m.exhausted()
	r.machines.finish(m, input.Work)
	return holds
}

// JSON returns the rule's value in canonical form, or nil if it fails or is not JSON.
func (r *Rule) JSON(input *Input) []byte {
	m := r.machines.start(RuleSteps)
	defer r.machines.finish(m, input.Work)
	value, err := r.evaluate(m, input)
	if err != nil {
		return nil
	}
	encoded, _ := m.encode(value)
	return encoded
}

func (r *Rule) evaluate(m *machine, input *Input) (_ starlark.Value, err error) {
	args := make(starlark.Tuple, len(r.used))
	for i, variable := range r.used {
		if args[i], err = m.variable(variable, input); err != nil {
			return nil, err
		}
	}
	return m.call(r.function, args...)
}

func (m *machine) variable(variable Variable, input *Input) (starlark.Value, error) {
	switch variable {
	case Auth:
		return &auth{machine: m, caller: input.Caller}, nil
	case Space:
		return starlark.String(input.Space), nil
	case Entity:
		return starlark.String(input.Entity), nil
	case Kind:
		return starlark.String(input.Kind), nil
	case Record:
		return m.recordDict(input.Record, true), nil
	case Old:
		return m.recordDict(input.Old, true), nil
	case New:
		return m.recordDict(input.New, true), nil
	case Params:
		return m.params(input.Params)
	}
	claims, err := canonical.Value(orEmptyObject(input.Claims))
	if err != nil {
		return nil, err
	}
	return m.decode(claims, true)
}

func (m *machine) params(params map[string]string) (starlark.Value, error) {
	if err := m.spend(entrySteps * len(params)); err != nil {
		return nil, err
	}
	d := &dict{frozen: true}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		d.link(&entry{id: identity{text: name}, value: starlark.String(params[name])})
	}
	return d, nil
}
