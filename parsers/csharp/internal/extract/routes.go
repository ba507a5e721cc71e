package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// mapping records a call of ASP.NET's minimal APIs, whose arguments began at a token.
// A method that is called on a group is taken to add its routes to that.
func (p *parser) mapping(call *term.Term, open int) {
	prefix, isGrouped := p.groupOf(call.Kids[0].Kids[0])
	arguments := token.Split(p.Between(open))
	method := frameworks.VerbBetween(call.Name, "Map", "")
	made := term.Route{User: p.User, Line: p.File.Line(p.At(open).At), Method: method, Path: prefix}
	if arguments != nil {
		made.Path = route.Join(prefix, token.Joined(arguments[0], p.Constants, frameworks.NormalBracedRoute))
	}
	switch {
	case call.Name == "MapGroup":
		p.groups[call] = made.Path
		return
	case method != "" && len(arguments) == 2 && (arguments[0][0].Kind == token.String || p.Constants[arguments[0][0].Text] != ""):
		stated := declare.Route{Method: method, Path: made.Path}
		if handler := call.Kid(ir.FirstArgument + 1); handler.Is(ir.ValueName) || handler.Is(ir.ValueSelect) {
			made.Targets = []term.Place{{Term: handler}}
			stated.Handler = handler.Name
			p.Refs.Uses[len(p.Refs.Uses)-2].Via = kb.ViaRoute
		}
		reader.AddFact(p.Out.Entities[p.User], stated.Fact(p.SpanFrom(open)))
	case isGrouped && arguments == nil:
		made.Method, made.Targets = route.Mount, []term.Place{{Term: call}}
	default:
		return
	}
	p.Refs.Routes = append(p.Refs.Routes, made)
}

// groupOf returns the prefix of the group that a value is, or that a chain of calls begins with.
func (p *parser) groupOf(value *term.Term) (prefix string, ok bool) {
	const longestChain = 50
	for range longestChain {
		if prefix, ok = p.groups[value]; ok || !value.Is(ir.Of) && !value.Is(ir.Call) && !value.Is(ir.MethodSelect) {
			break
		}
		value = value.Kid(0)
	}
	return prefix, ok
}
