package http

import (
	"errors"
	"strings"

	"github.com/synodsync/synod/protocol"
)

func (x *exchange) authenticate() *protocol.Problem {
	scheme, token, _ := strings.Cut(x.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return protocol.Errorf(protocol.CodeUnauthenticated, `the request needs the header "Authorization: Bearer TOKEN"`)
	}
	var err error
	x.token, err = x.tokens.Verify(x.r.Context(), strings.TrimSpace(token))
	problem, _ := errors.AsType[*protocol.Problem](err)
	return problem
}

// inSpace admits tokens that may use the space in the path.
func inSpace(next endpoint) endpoint {
	return func(x *exchange) (problem *protocol.Problem) {
		space := x.pathID("space")
		if x.problem != nil {
			return x.problem
		}
		if x.grant, problem = x.node.Authorize(x.r.Context(), x.token, space); problem != nil {
			return problem
		}
		return next(x)
	}
}

func forAdmins(next endpoint) endpoint {
	return func(x *exchange) *protocol.Problem {
		if !x.token.Admin {
			return protocol.Errorf(protocol.CodeForbidden, "this needs an admin token, signed from the cluster secret")
		}
		return next(x)
	}
}

// forPart admits admins, and tokens that open this part of the admin API.
func forPart(part string, next endpoint) endpoint {
	return func(x *exchange) *protocol.Problem {
		if !x.token.Can(part) {
			return protocol.Errorf(protocol.CodeForbidden, "this needs an admin token, or one that may %q, signed from the cluster secret", part)
		}
		return next(x)
	}
}
