package frameworks

import (
	"slices"
	"strings"
)

// JSRole says what part of a JavaScript test framework an expression is.
type JSRole uint8

// The roles.
const (
	JSNoRole  JSRole = iota
	JSSuite          // describe
	JSCase           // it
	JSHook           // beforeEach
	JSLibrary        // a whole framework, such as Deno
	JSContext        // the parameter of a case, whose methods declare subtests
)

// JSRunner is a function of a test framework, with the modifiers that have been applied to it so far.
type JSRunner struct {
	Role          JSRole
	Skipped, Todo bool
	// Each says that it runs once for each row of a table.
	Each bool
	// Curried says that calling it gives another runner, as in it.each(table)(…).
	Curried bool
}

// jsRunners holds the functions of Jest, Vitest, Mocha, Jasmine and their like.
var jsRunners = map[string]JSRunner{
	"describe":  {Role: JSSuite},
	"fdescribe": {Role: JSSuite},
	"context":   {Role: JSSuite},
	"suite":     {Role: JSSuite},
	"xdescribe": {Role: JSSuite, Skipped: true},
	"xcontext":  {Role: JSSuite, Skipped: true},

	"it":       {Role: JSCase},
	"fit":      {Role: JSCase},
	"test":     {Role: JSCase},
	"specify":  {Role: JSCase},
	"xit":      {Role: JSCase, Skipped: true},
	"xtest":    {Role: JSCase, Skipped: true},
	"xspecify": {Role: JSCase, Skipped: true},

	"before":        {Role: JSHook},
	"beforeEach":    {Role: JSHook},
	"beforeAll":     {Role: JSHook},
	"after":         {Role: JSHook},
	"afterEach":     {Role: JSHook},
	"afterAll":      {Role: JSHook},
	"setup":         {Role: JSHook},
	"teardown":      {Role: JSHook},
	"suiteSetup":    {Role: JSHook},
	"suiteTeardown": {Role: JSHook},
}

// GlobalJSRunner returns the runner that a name stands for when the file neither declares nor imports it.
func GlobalJSRunner(name string) JSRunner {
	if name == "Deno" {
		return JSRunner{Role: JSLibrary}
	}
	return jsRunners[name]
}

// ImportedJSRunner returns the runner that an import gives. The name is "*" for the module as a whole.
func ImportedJSRunner(specifier, name string) JSRunner {
	framework := IsJSTestFramework(specifier)
	switch {
	case framework && (name == "*" || name == "default"):
		// It is both callable and a namespace, and a case has the other runners as members.
		return JSRunner{Role: JSCase}
	case framework || name == "test" || name == "it":
		// Projects export their own "test" with fixtures. Any other name from elsewhere is a helper.
		return jsRunners[name]
	}
	return JSRunner{}
}

// IsJSTestFramework reports whether a specifier names a test framework.
func IsJSTestFramework(specifier string) bool {
	switch specifier {
	case "vitest", "bun:test", "node:test", "mocha", "@jest/globals", "playwright/test", "ava", "tap", "tape", "uvu":
		return true
	}
	return strings.HasPrefix(specifier, "@playwright/") || strings.HasSuffix(specifier, "/vitest") ||
		strings.Contains(specifier, "testing/bdd")
}

// Member returns the runner that a member of this one is, as in it.skip or test.describe.
func (r JSRunner) Member(name string) JSRunner {
	switch {
	case r.Role == JSContext && (name == "test" || name == "step"):
		return JSRunner{Role: JSCase}
	case r.Role == JSContext || r.Role == JSHook:
		return JSRunner{}
	case r.Role == JSLibrary || jsRunners[name].Role != JSNoRole:
		return jsRunners[name]
	}
	switch name {
	case "skip", "ignore", "fixme":
		r.Skipped = true
	case "todo":
		r.Todo = true
	case "each", "for":
		r.Each, r.Curried = true, true
	case "skipIf", "runIf", "if", "todoIf", "failingIf", "extend":
		r.Curried = true
	case "only",
		"concurrent",
		"sequential",
		"serial",
		"parallel",
		"shuffle",
		"failing",
		"fails",
		"fail",
		"effect",
		"live",
		"scoped":
	default:
		return JSRunner{}
	}
	return r
}

// IsJSSkipMethod reports whether a method, called inside a test, skips it.
func IsJSSkipMethod(name string) bool { return name == "skip" || name == "fixme" }

// IsJSAssertion reports whether a name in a chain of calls makes the chain an assertion.
func IsJSAssertion(name string) bool {
	return name == "should" || strings.HasPrefix(name, "assert") ||
		strings.HasPrefix(name, "expect") && !strings.HasPrefix(name, "expected")
}

var (
	jsTestFolders = []string{"__tests__", "__test__", "test", "tests", "e2e"}
	// jsTestMarks stand between dots after the first part of a file's name, as in cart.test.ts.
	jsTestMarks = []string{"test", "tests", "spec", "e2e", "e2e-spec", "test-d", "spec-d", "cy"}
)

// IsJSTestFile reports whether a JavaScript or TypeScript file holds tests, by its path.
func IsJSTestFile(file string) bool {
	segments := strings.Split(file, "/")
	folders := segments[:len(segments)-1]
	parts := strings.Split(segments[len(segments)-1], ".")
	stem := parts[0]
	switch {
	case stem == "test" && len(parts) == 2, strings.HasSuffix(stem, "_test"), strings.HasSuffix(stem, "_spec"):
		return true
	case sharesAny(folders, jsTestFolders), sharesAny(parts[1:], jsTestMarks):
		return true
	}
	// After a hyphen the word is often just a noun, as in openapi-spec.ts, so it counts only in a spec folder.
	return slices.Contains(folders, "spec") && (strings.HasSuffix(stem, "-test") || strings.HasSuffix(stem, "-spec"))
}

func sharesAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// IsJSStep reports whether a function of this name defines a step of Cucumber.
func IsJSStep(name string) bool {
	return name == "Given" || name == "When" || name == "Then" || name == "defineStep"
}
