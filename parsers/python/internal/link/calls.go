package link

import (
	"strconv"

	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

// call returns the result of a call. Of its arguments, only a class that is passed first is known.
func (l *linker) call(callee *value, argument closure) *value {
	switch callee.kind {
	case classKind, aliasKind:
		return l.instance(callee, nil)
	case instanceKind:
		return l.protocol(callee, "__call__")
	case methodKind:
		receiver := callee.items[0]
		if receiver.kind == rowsKind {
			return queryResult(receiver, callee.name)
		}
		// These may give their last argument instead.
		l.doubtIf(receiver.doubtfulItems || callee.name == "get" || callee.name == "pop" || callee.name == "setdefault")
		return builtinResult(receiver, callee.name)
	case functionKind:
		return l.eval(l.held(callee.term), l.passing(callee, argument))
	}
	return unknown
}

// passing binds T for a function whose first parameter is a type[T].
func (l *linker) passing(function *value, argument closure) *env {
	if argument.term == nil || function.term.Name == "" {
		return function.env
	}
	parameter := l.entry(function.term.Home, ir.ClassParameter(function.term.Name))
	if parameter == nil {
		return function.env
	}
	passed := each(l.eval(argument.term, argument.env), func(v *value) *value { return l.instance(v, nil) })
	e := &env{parameters: map[string]*value{l.parameterName(parameter): passed}}
	if function.env != nil {
		e.self = function.env.self
	}
	return e
}

// protocol calls the first of the given special methods, such as __iter__, that an instance has.
func (l *linker) protocol(v *value, names ...string) *value {
	if v.kind != instanceKind || !l.enter() {
		return unknown
	}
	defer l.budget.Leave()
	for _, name := range names {
		if l.member(v, name).targets != nil {
			return each(l.memberValue(v, name), func(method *value) *value { return l.call(method, closure{}) })
		}
	}
	return unknown
}

func (l *linker) item(v *value, index string) *value {
	v = l.asBuiltin(v, "__getitem__")
	l.doubtIf(v.doubtfulItems)
	switch {
	case v.kind == rowsKind:
		return v.class.instance
	case v.kind == classKind || v.kind == aliasKind || v == text:
		return v
	case v.kind != builtinKind:
		return l.protocol(v, "__getitem__")
	case v.name == ir.Mapping:
		return v.item(1)
	case v.name == ir.Tuple && index != "":
		i, _ := strconv.Atoi(index)
		return v.item(i)
	}
	return l.element(v)
}

func (l *linker) element(v *value) *value {
	v = l.asBuiltin(v, "__iter__")
	l.doubtIf(v.doubtfulItems)
	switch {
	case v == text:
		return v
	case v.kind == builtinKind && v.name == ir.Tuple:
		return union(v.items...)
	case v.kind == builtinKind:
		return v.item(0)
	case v.kind == classKind || v.kind == rowsKind: // an enumeration, or a query
		return v.class.instance
	}
	return each(l.protocol(v, "__iter__", "__aiter__"), func(iterator *value) *value {
		if iterator.kind == builtinKind {
			l.doubtIf(iterator.doubtfulItems)
			return iterator.item(0)
		}
		return l.protocol(iterator, "__next__", "__anext__")
	})
}

// builtinResult returns what a method of a built-in type gives.
func builtinResult(receiver *value, method string) *value {
	switch {
	case method == "copy" || method == "__add__" || method == "__mod__" || receiver == text && !splits[method]:
		return receiver
	case receiver == text:
		return builtin(ir.Sequence, text)
	case receiver.name == ir.Sequence && (method == "pop" || method == "popleft"):
		return receiver.item(0)
	case receiver.name != ir.Mapping:
		return unknown
	}
	switch method {
	case "get", "pop", "setdefault":
		return receiver.item(1)
	case "keys":
		return builtin(ir.Sequence, receiver.item(0))
	case "values":
		return builtin(ir.Sequence, receiver.item(1))
	case "items":
		return builtin(ir.Sequence, builtin(ir.Tuple, receiver.items...))
	}
	return unknown
}

var splits = map[string]bool{"split": true, "rsplit": true, "splitlines": true, "partition": true, "rpartition": true}
