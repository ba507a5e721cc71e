package tools_test

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

// admission matches the JSON names of the fields by which a reply says that it is short, unsure or out of date.
var admission = regexp.MustCompile(
	`\.(stale|staleTargets|possible|possibleFiles|nextOffset|note|moreBeyondDepth|renamedFrom|` +
		`revalidationRequired|isCut|sqlIsCut|diffIsCut|omittedLines|problem|unknownTargets|reversed|next|missingNeeds|` +
		`total(Unsure|Unsearched|Unresolved|Declarations|BrokenLinks|Written|Related|Targets|Sources|Errors|Routes|Folders))$|` +
		`\.(omitted|unsure|unsearched|notIndexed)\.|^(relations|impact_analysis|context)\.text$`,
)

// repeated matches those that another field says too, and one that only looks like an admission.
var repeated = regexp.MustCompile(
	`^(describe\.sources|facts|facts\.entity|search\.matches\.entity|evidence|evidence\.relation)\.stale$|` +
		`^kb_health\.workspaces`,
)

// keepsAdmissions changes each admission of a reply in turn, and wants its text to change too.
//
// @tests PROMISE-3
func keepsAdmissions(t kbtest.T, tool string, reply tools.Reply) {
	t.Helper()
	if reply.Answer == nil {
		return
	}
	answer := reflect.New(reflect.TypeOf(reply.Answer)).Elem()
	answer.Set(reflect.ValueOf(reply.Answer))
	text := func() string { return tools.Reply{Answer: answer.Interface().(tools.Answer)}.Compact() }
	whole := text()
	eachLeaf(answer, tool, func(leaf reflect.Value, path string) {
		if leaf.IsZero() || !admission.MatchString(path) || repeated.MatchString(path) {
			return
		}
		was := reflect.ValueOf(leaf.Interface())
		switch leaf.Kind() {
		case reflect.Bool:
			leaf.SetBool(false)
		case reflect.Int:
			leaf.SetInt(leaf.Int() + 1000)
		case reflect.String:
			leaf.SetString("other")
		default:
			return
		}
		if text() == whole {
			t.Fatalf("the text leaves out %s:\n%s", path, whole)
		}
		leaf.Set(was)
	})
}

// eachLeaf visits the plain values that a reply has in its JSON, but of each list only the first element.
func eachLeaf(v reflect.Value, path string, visit func(leaf reflect.Value, path string)) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			eachLeaf(v.Elem(), path, visit)
		}
	case reflect.Slice:
		if v.Len() > 0 {
			eachLeaf(v.Index(0), path, visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Type().Field(i)
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" && field.Anonymous {
				eachLeaf(v.Field(i), path, visit)
			} else if name != "" && name != "-" {
				eachLeaf(v.Field(i), path+"."+name, visit)
			}
		}
	default:
		if v.CanSet() {
			visit(v, path)
		}
	}
}
