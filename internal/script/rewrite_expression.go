package script

import (
	"math/big"

	"go.starlark.net/syntax"
)

// expression returns what replaces e, which may be nil.
func (r *rewriter) expression(e syntax.Expr) syntax.Expr {
	if e == nil || !r.enter() {
		return e
	}
	defer r.leave()
	switch e := e.(type) {
	case *syntax.Ident:
		r.name(e)
	case *syntax.Literal:
		r.literal(e)
	case *syntax.ParenExpr:
		e.X = r.expression(e.X)
	case *syntax.UnaryExpr:
		if e.X = r.expression(e.X); e.Op != syntax.NOT && !shortLiteral(e.X) {
			e.X = hook(e.OpPos, hookOperand, e.X)
		}
	case *syntax.CondExpr:
		e.Cond, e.True, e.False = r.expression(e.Cond), r.expression(e.True), r.expression(e.False)
	case *syntax.ListExpr:
		r.each(e.List, r.expression)
	case *syntax.TupleExpr:
		r.each(e.List, r.expression)
	case *syntax.CallExpr:
		e.Fn = r.expression(e.Fn)
		r.each(e.Args, r.argument)
	case *syntax.IndexExpr:
		if e.X, e.Y = r.expression(e.X), r.expression(e.Y); !shortLiteral(e.Y) {
			e.Y = hook(e.Lbrack, hookKey, e.Y)
		}
	case *syntax.BinaryExpr:
		return r.binary(e)
	case *syntax.DotExpr:
		return r.dot(e)
	case *syntax.SliceExpr:
		return r.slice(e)
	case *syntax.DictExpr:
		return r.dict(e)
	case *syntax.Comprehension:
		return r.comprehension(e)
	case *syntax.LambdaExpr:
		r.lambda(e)
	default:
		r.fail(syntax.Start(e), "this expression is not available")
	}
	return e
}

// each rewrites a list of expressions that are all on the stack at once.
func (r *rewriter) each(list []syntax.Expr, rewrite func(syntax.Expr) syntax.Expr) {
	r.push(len(list))
	for i, e := range list {
		list[i] = rewrite(e)
	}
	r.push(-len(list))
}

func (r *rewriter) literal(e *syntax.Literal) {
	if n, ok := e.Value.(*big.Int); ok && n.BitLen() > maxIntBits {
		r.fail(e.TokenPos, "%v", errHugeInt)
	}
	if e.Token == syntax.BYTES {
		r.fail(e.TokenPos, "bytes are not available")
	}
}

// shortLiteral reports whether e is a constant that costs about a step to use.
func shortLiteral(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	if !ok {
		return false
	}
	_, small := literal.Value.(int64)
	return small || literal.Token == syntax.STRING && len(literal.Raw) <= scanBytes
}

func (r *rewriter) argument(e syntax.Expr) syntax.Expr {
	if named, ok := e.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
		named.X, named.Y = r.expression(named.X), r.expression(named.Y)
		return named
	}
	switch spread, _ := e.(*syntax.UnaryExpr); {
	case spread != nil && spread.Op == syntax.STAR:
		spread.X = hook(spread.OpPos, hookSpread, r.expression(spread.X))
	case spread != nil && spread.Op == syntax.STARSTAR:
		spread.X = hook(spread.OpPos, hookKeywords, r.expression(spread.X))
	default:
		return r.expression(e)
	}
	return e
}

func (r *rewriter) binary(e *syntax.BinaryExpr) syntax.Expr {
	r.at = e.OpPos
	e.X, e.Y = r.expression(e.X), r.expression(e.Y)
	if e.Op == syntax.AND || e.Op == syntax.OR {
		return e
	}
	return hook(e.OpPos, operatorHook(e.Op), e.X, e.Y)
}

// dot leaves alone what can only be an attribute of this package's own types,
// since those meter themselves.
func (r *rewriter) dot(e *syntax.DotExpr) syntax.Expr {
	e.X = r.expression(e.X)
	if r.name(e.Name); !libraryMethod(e.Name.Name) {
		return e
	}
	return hook(e.Dot, hookAttribute, e.X, &syntax.Literal{Token: syntax.STRING, TokenPos: e.NamePos, Value: e.Name.Name})
}

func (r *rewriter) slice(e *syntax.SliceExpr) syntax.Expr {
	e.X, e.Lo, e.Hi, e.Step = r.expression(e.X), r.expression(e.Lo), r.expression(e.Hi), r.expression(e.Step)
	if e.Step == nil {
		return hook(e.Lbrack, hookSliced, e)
	}
	e.X = hook(e.Lbrack, hookSpread, e.X)
	return e
}

func (r *rewriter) dict(e *syntax.DictExpr) syntax.Expr {
	flat := &syntax.TupleExpr{Lparen: e.Lbrace, Rparen: e.Rbrace}
	for _, item := range e.List {
		entry := item.(*syntax.DictEntry)
		flat.List = append(flat.List, entry.Key, entry.Value)
	}
	return hook(e.Lbrace, hookDict, r.expression(flat))
}

func (r *rewriter) comprehension(e *syntax.Comprehension) syntax.Expr {
	for _, clause := range e.Clauses {
		switch clause := clause.(type) {
		case *syntax.ForClause:
			r.target(clause.Vars)
			clause.X = r.expression(clause.X)
		case *syntax.IfClause:
			clause.Cond = r.expression(clause.Cond)
		}
	}
	entry, keyed := e.Body.(*syntax.DictEntry)
	if !keyed {
		e.Body = r.expression(e.Body)
		return e
	}
	pair := &syntax.TupleExpr{Lparen: entry.Colon, List: []syntax.Expr{entry.Key, entry.Value}, Rparen: entry.Colon}
	e.Curly, e.Body = false, r.expression(pair)
	return hook(e.Lbrack, hookPairs, e)
}

func (r *rewriter) lambda(e *syntax.LambdaExpr) {
	if keywordsParameter(e.Params) != "" {
		r.fail(e.Lambda, "a lambda may not have a ** parameter; use def")
	}
	entry := r.function(e.Lambda, e.Params, func() { e.Body = r.expression(e.Body) })
	e.Body = &syntax.BinaryExpr{X: entry, OpPos: e.Lambda, Op: syntax.OR, Y: e.Body}
}
