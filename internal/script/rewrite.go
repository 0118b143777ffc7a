package script

import (
	"fmt"

	"go.starlark.net/syntax"
)

// Limits on the text, past which single instructions would become slow.
const (
	maxNesting    = 500
	maxParameters = 64
	maxNameBytes  = 256
)

// The two variables that hold the target of an assignment such as a[i] += 1.
// Like the names of hooks, no script can spell them.
const (
	heldContainer = "$container"
	heldKey       = "$held"
)

// rewriter changes a syntax tree so that all it does is metered. It keeps the
// first fault.
type rewriter struct {
	fault   *Fault
	nesting int
	frame   frame
	// at is the position of the latest statement or name, for faults.
	at syntax.Position
}

// frame estimates the slots that the interpreter allocates for one call.
type frame struct{ locals, height, peak int }

func (r *rewriter) fail(at syntax.Position, format string, args ...any) {
	if r.fault == nil {
		r.fault = &Fault{Line: max(1, int(at.Line)), Message: fmt.Sprintf(format, args...)}
	}
}

// enter must be followed by leave, unless it returns false.
func (r *rewriter) enter() bool {
	if r.nesting >= maxNesting {
		r.fail(r.at, "the code is nested more than %d deep", maxNesting)
		return false
	}
	r.nesting++
	r.push(2)
	return true
}

func (r *rewriter) leave() {
	r.nesting--
	r.push(-2)
}

func (r *rewriter) push(slots int) {
	r.frame.height += slots
	r.frame.peak = max(r.frame.peak, r.frame.height)
}

func (r *rewriter) statements(list []syntax.Stmt) (rewritten []syntax.Stmt) {
	if !r.enter() {
		return nil
	}
	defer r.leave()
	for _, statement := range list {
		r.at = syntax.Start(statement)
		if assign, ok := statement.(*syntax.AssignStmt); ok && assign.Op != syntax.EQ {
			rewritten = append(rewritten, r.augmented(assign)...)
			continue
		}
		r.statement(statement)
		rewritten = append(rewritten, statement)
	}
	return rewritten
}

func (r *rewriter) statement(statement syntax.Stmt) {
	switch s := statement.(type) {
	case *syntax.AssignStmt:
		s.RHS = r.expression(s.RHS)
		r.target(s.LHS)
	case *syntax.DefStmt:
		r.target(s.Name)
		entry := r.function(s.Def, s.Params, func() { s.Body = r.statements(s.Body) })
		prologue := []syntax.Stmt{&syntax.ExprStmt{X: entry}}
		if name := keywordsParameter(s.Params); name != "" {
			prologue = append(prologue, assignment(s.Def, ident(s.Def, name), hook(s.Def, hookAdopt, ident(s.Def, name))))
		}
		s.Body = append(prologue, s.Body...)
	case *syntax.ExprStmt:
		s.X = r.expression(s.X)
	case *syntax.IfStmt:
		s.Cond, s.True, s.False = r.expression(s.Cond), r.statements(s.True), r.statements(s.False)
	case *syntax.ForStmt:
		r.target(s.Vars)
		s.X, s.Body = r.expression(s.X), r.statements(s.Body)
	case *syntax.WhileStmt:
		s.Cond, s.Body = r.expression(s.Cond), r.statements(s.Body)
		// Without a call, a loop may have no instruction that knows its line.
		s.Cond = hook(s.While, hookOperand, s.Cond)
	case *syntax.ReturnStmt:
		s.Result = r.expression(s.Result)
	case *syntax.BranchStmt:
	default:
		r.fail(r.at, "load is not available: a script is one file")
	}
}

// target rewrites, in place, what is assigned to.
func (r *rewriter) target(target syntax.Expr) {
	switch t := unparenthesised(target).(type) {
	case *syntax.Ident:
		r.name(t)
		r.frame.locals++
	case *syntax.IndexExpr:
		t.X, t.Y = r.expression(t.X), hook(t.Lbrack, hookSlot, r.expression(t.Y))
	case *syntax.TupleExpr:
		r.targets(t.List)
	case *syntax.ListExpr:
		r.targets(t.List)
	case *syntax.DotExpr:
		r.fail(t.Dot, "cannot assign to .%s; write [%q] for a key of a dict", t.Name.Name, t.Name.Name)
	default:
		r.fail(r.at, "cannot assign to this expression")
	}
}

func (r *rewriter) targets(list []syntax.Expr) {
	r.push(len(list))
	for _, target := range list {
		r.target(target)
	}
	r.push(-len(list))
}

// augmented turns x op= y into plain assignments that evaluate each part once.
func (r *rewriter) augmented(s *syntax.AssignStmt) (statements []syntax.Stmt) {
	at := s.OpPos
	r.target(s.LHS)
	var place func() syntax.Expr
	switch t := unparenthesised(s.LHS).(type) {
	case *syntax.Ident:
		place = func() syntax.Expr { return ident(t.NamePos, t.Name) }
	case *syntax.IndexExpr:
		statements = append(statements, assignment(at, ident(at, heldContainer), t.X), assignment(at, ident(at, heldKey), t.Y))
		place = func() syntax.Expr {
			return &syntax.IndexExpr{X: ident(at, heldContainer), Lbrack: t.Lbrack, Y: ident(at, heldKey), Rbrack: t.Rbrack}
		}
	default:
		r.fail(at, "%s needs a variable or an element on its left", s.Op)
		return nil
	}
	return append(statements, assignment(at, place(), hook(at, operatorHook(s.Op), place(), r.expression(s.RHS))))
}

// function rewrites parameters and a body, and returns the call that must come
// first in it.
func (r *rewriter) function(at syntax.Position, parameters []syntax.Expr, body func()) syntax.Expr {
	if len(parameters) > maxParameters {
		r.fail(at, "a function may have at most %d parameters", maxParameters)
	}
	r.push(len(parameters))
	for _, parameter := range parameters {
		if optional, ok := parameter.(*syntax.BinaryExpr); ok {
			optional.Y = r.expression(optional.Y)
		}
	}
	r.push(-len(parameters))
	outer := r.frame
	r.frame = frame{locals: len(parameters)}
	body()
	slots := r.frame.locals + r.frame.peak
	r.frame = outer
	return hook(at, hookEnter, &syntax.Literal{Token: syntax.INT, TokenPos: at, Value: int64(slots)})
}

// keywordsParameter returns the name of the ** parameter, or "".
func keywordsParameter(parameters []syntax.Expr) string {
	for _, parameter := range parameters {
		if rest, ok := parameter.(*syntax.UnaryExpr); ok && rest.Op == syntax.STARSTAR {
			return rest.X.(*syntax.Ident).Name
		}
	}
	return ""
}

func (r *rewriter) name(name *syntax.Ident) {
	if r.at = name.NamePos; len(name.Name) > maxNameBytes {
		r.fail(r.at, "a name may have at most %d bytes", maxNameBytes)
	}
}

func unparenthesised(e syntax.Expr) syntax.Expr {
	for {
		paren, ok := e.(*syntax.ParenExpr)
		if !ok {
			return e
		}
		e = paren.X
	}
}

func ident(at syntax.Position, name string) *syntax.Ident {
	return &syntax.Ident{NamePos: at, Name: name}
}

func assignment(at syntax.Position, target, value syntax.Expr) syntax.Stmt {
	return &syntax.AssignStmt{OpPos: at, Op: syntax.EQ, LHS: target, RHS: value}
}

func hook(at syntax.Position, name string, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: ident(at, name), Lparen: at, Args: args, Rparen: at}
}
