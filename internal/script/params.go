package script

import (
	"slices"

	"go.starlark.net/syntax"
)

// neededParams lists, sorted, each NAME without which a rule cannot hold, because
// it has to evaluate params["NAME"] to be true. It may miss some, but has no other.
func neededParams(rule syntax.Expr) (names []string) {
	if both, ok := unparenthesised(rule).(*syntax.BinaryExpr); ok && both.Op == syntax.AND {
		names = append(neededParams(both.X), neededParams(both.Y)...)
	} else {
		names = alwaysReadParams(rule)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// alwaysReadParams passes over what may not be evaluated, and over the only
// expressions in which params could name something else.
func alwaysReadParams(e syntax.Expr) (names []string) {
	syntax.Walk(e, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Comprehension, *syntax.LambdaExpr:
			return false
		case *syntax.CondExpr:
			names = append(names, alwaysReadParams(node.Cond)...)
			return false
		case *syntax.BinaryExpr:
			if node.Op == syntax.AND || node.Op == syntax.OR {
				names = append(names, alwaysReadParams(node.X)...)
				return false
			}
		case *syntax.IndexExpr:
			variable, _ := node.X.(*syntax.Ident)
			key, _ := node.Y.(*syntax.Literal)
			if variable != nil && Variable(variable.Name) == Params && key != nil && key.Token == syntax.STRING {
				names = append(names, key.Value.(string))
			}
		}
		return true
	})
	return names
}
