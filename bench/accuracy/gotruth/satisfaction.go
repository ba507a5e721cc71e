package main

import (
	"go/types"
	"path"
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"
)

// methodSet is the methods of one package-level type, or of a pointer to it.
type methodSet struct {
	declaration
	generic bool
	methods map[string]method
}

type method struct {
	declaration
	signature string
}

// satisfaction compares every type with every interface.
// It compares signatures as text, because types.Implements would tell a package from its variant with tests.
// Where either side is generic, a match of names is allowed and not required.
func (t *truth) satisfaction(loaded []*packages.Package) {
	var concrete, interfaces []methodSet
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			object, ok := p.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || t.declared[t.placeOf(object.Pos())].key == "" {
				continue
			}
			if _, isNamed := types.Unalias(object.Type()).(*types.Named); isNamed && object.IsAlias() {
				continue // the type that it stands for is compared
			}
			if i, ok := object.Type().Underlying().(*types.Interface); ok && i.IsMethodSet() && i.NumMethods() > 0 {
				interfaces = append(interfaces, t.methodSet(object, object.Type()))
			} else if !ok && !object.IsAlias() {
				concrete = append(concrete, t.methodSet(object, types.NewPointer(object.Type())))
			}
		}
	}
	for _, c := range concrete {
		for _, i := range interfaces {
			t.compare(c, i)
		}
	}
}

func (t *truth) compare(c, i methodSet) {
	generic := c.generic || i.generic
	for id, required := range i.methods {
		if own, ok := c.methods[id]; !ok || own.signature != required.signature && !generic {
			return
		}
	}
	// The test files of two folders are never compiled into one program.
	apart := strings.HasSuffix(c.file, "_test.go") && strings.HasSuffix(i.file, "_test.go") &&
		path.Dir(c.file) != path.Dir(i.file)
	if generic || apart {
		t.site("open", i.name.Name, c.name.Pos())
		return
	}
	t.site("implements", i.key, c.name.Pos())
	for id, required := range i.methods {
		if own := c.methods[id]; own.key != "" && required.key != "" {
			t.site("override", required.key, own.name.Pos())
		}
	}
}

func (t *truth) methodSet(object *types.TypeName, receiver types.Type) methodSet {
	set := methodSet{declaration: t.declared[t.placeOf(object.Pos())], methods: map[string]method{}}
	if named, ok := object.Type().(*types.Named); ok {
		set.generic = named.TypeParams().Len() > 0
	}
	for selection := range types.NewMethodSet(receiver).Methods() {
		function := selection.Obj()
		m := method{signature: typeText(function.Type())}
		// A method that a struct has from an embedded interface is no implementation.
		if types.IsInterface(receiver) || !types.IsInterface(function.Type().(*types.Signature).Recv().Type()) {
			m.declaration = t.declared[t.placeOf(function.Pos())]
		}
		set.methods[function.Id()] = m
	}
	return set
}

var spellings = regexp.MustCompile(`\b(byte|rune|any)\b`)

// typeText is the same for identical types.
func typeText(t types.Type) string {
	return spellings.ReplaceAllStringFunc(types.TypeString(plain(t), nil), func(name string) string {
		return map[string]string{"byte": "uint8", "rune": "int32", "any": "interface{}"}[name]
	})
}

// plain rebuilds a type without aliases and without the names of parameters.
func plain(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		return types.NewPointer(plain(t.Elem()))
	case *types.Slice:
		return types.NewSlice(plain(t.Elem()))
	case *types.Array:
		return types.NewArray(plain(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(plain(t.Key()), plain(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), plain(t.Elem()))
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, plainTuple(t.Params()), plainTuple(t.Results()), t.Variadic())
	default:
		return t
	}
}

func plainTuple(tuple *types.Tuple) *types.Tuple {
	var all []*types.Var
	for v := range tuple.Variables() {
		all = append(all, types.NewParam(0, nil, "", plain(v.Type())))
	}
	return types.NewTuple(all...)
}
