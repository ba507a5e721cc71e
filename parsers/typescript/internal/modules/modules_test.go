package modules_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/modules"
)

type files = hosttest.Files

// A scenario has one check on each line: "IMPORTER SPECIFIER -> OUTCOME". The specifier may be wrapped in
// "require(…)". The outcome is a path, "DECLARATIONS for CODE", "package NAME", or "unresolved" and a part of the reason.
type scenario struct {
	name   string
	files  files
	checks string
}

// run goes through the checks in both directions, since what one remembers must not change another's answer.
func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			lines := strings.Split(strings.TrimSpace(s.checks), "\n")
			for range 2 {
				host := hosttest.New(t, s.files, packagejson.New())
				for _, line := range lines {
					check(t, host, strings.TrimSpace(line))
				}
				if t.Failed() {
					return
				}
				slices.Reverse(lines)
			}
		})
	}
}

func check(t *testing.T, host *hosttest.Host, line string) {
	t.Helper()
	question, outcome, _ := strings.Cut(line, " -> ")
	importer, specifier, _ := strings.Cut(question, " ")
	specifier, require := strings.CutPrefix(specifier, "require(")
	got := modules.Resolve(host, importer, strings.TrimSuffix(specifier, ")"), require)

	var want modules.Result
	want.Path, want.Code, _ = strings.Cut(outcome, " for ")
	if name, ok := strings.CutPrefix(outcome, "package "); ok {
		want = modules.Result{Package: name}
	} else if part, ok := strings.CutPrefix(outcome, "unresolved "); ok {
		want = (modules.Result{Reason: part})
		if strings.Contains(got.Reason, part) {
			want.Reason, want.Missing = got.Reason, strings.HasPrefix(got.Reason, "no indexed file matches")
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n\tgot %+v", line, got)
	}
}

func TestRelative(t *testing.T) {
	run(t, []scenario{
		{
			"extensions",
			files{"tax.ts view.tsx esm.mts cjs.cts decl.d.ts old.js el.jsx m.mjs c.cjs dm.d.mts user.service.ts": ""},
			`
			a.ts ./tax -> tax.ts
			a.ts ./tax.js -> tax.ts
			a.ts ./tax.ts -> tax.ts
			a.ts ./view.js -> view.tsx
			a.ts ./view.jsx -> view.tsx
			a.ts ./esm.mjs -> esm.mts
			a.ts ./esm -> esm.mts
			a.ts ./cjs.cjs -> cjs.cts
			a.ts ./decl.js -> decl.d.ts
			a.ts ./decl.d.ts -> decl.d.ts
			a.ts ./dm.mjs -> dm.d.mts
			a.ts ./old -> old.js
			a.ts ./el -> el.jsx
			a.ts ./m.mjs -> m.mjs
			a.ts ./c.cjs -> c.cjs
			a.ts ./user.service -> user.service.ts
			a.ts ./tax.mjs -> unresolved no indexed file matches tax.mjs
			a.ts .\tax -> tax.ts`,
		},
		{"precedence", files{"x.ts x.tsx x.js x/index.ts y.d.ts y.js z.js z/index.ts": ""}, `
			a.ts ./x -> x.ts
			a.ts ./x.js -> x.ts
			a.ts ./x.jsx -> x.tsx
			a.ts ./x/ -> x/index.ts
			a.ts ./y.js -> y.d.ts for y.js
			a.ts ./z -> z.js`},
		{
			"node10 seeks TypeScript first",
			files{
				"tsconfig.json": `{"compilerOptions":{"moduleResolution":"Node"}}`,
				"z.js z/index.ts j.js index.js src/index.ts": "",
				"package.json": "{}",
			},
			`
			a.ts . -> index.js
			a.ts ./z -> z/index.ts
			a.ts ./j -> j.js`,
		},
		{"folders", files{
			"index.ts src.ts src/index.ts src/ui/index.tsx typed/api.d.ts typed/run.js plain/start.js broken/index.js": "",
			"typed/package.json":  `{"main":"run.js","types":"api.d.ts"}`,
			"plain/package.json":  `{"main":"./start"}`,
			"broken/package.json": `{"main":`,
			"loop/package.json":   `{"main":"."}`,
		}, `
			src/a.ts . -> src/index.ts
			src/a.ts ./ -> src/index.ts
			src/a.ts .. -> index.ts
			src/ui/a.ts .. -> src/index.ts
			src/a.ts ./ui -> src/ui/index.tsx
			a.ts ./typed -> typed/api.d.ts for typed/run.js
			a.ts ./plain -> plain/start.js
			a.ts ./broken -> broken/index.js
			a.ts ./loop -> unresolved no indexed file`},
		{"assets and queries", files{"d.json s.css t.css t.d.css.ts u.css u.css.d.ts w.ts icon.svg caf\u00e9.ts": ""}, `
			a.ts ./d.json -> d.json
			a.js require(./d) -> d.json
			a.ts ./s.css -> s.css
			a.ts ./t.css -> t.d.css.ts for t.css
			a.ts ./u.css -> u.css.d.ts for u.css
			a.ts ./w?worker -> w.ts
			a.ts ./icon.svg?raw&x=/y -> icon.svg
			` + "a.ts ./cafe\u0301 -> caf\u00e9.ts"},
		{
			"moduleSuffixes",
			files{
				"tsconfig.json":                      `{"compilerOptions":{"moduleSuffixes":[".ios",""]}}`,
				"b.ios.ts b.ts c.ts d/index.ios.tsx": "",
			},
			`
			a.ts ./b -> b.ios.ts
			a.ts ./b.js -> b.ios.ts
			a.ts ./c -> c.ts
			a.ts ./d -> d/index.ios.tsx`,
		},
		{
			"rootDirs",
			files{
				"tsconfig.json": `{"compilerOptions":{"rootDirs":["src","gen/out"]}}`,
				"gen/out/v/t.ts src/v/own.ts gen/out/v/own.ts": "",
			},
			`
			src/v/a.ts ./t -> gen/out/v/t.ts
			src/v/a.ts ./own -> src/v/own.ts
			v/a.ts ./t -> unresolved no indexed file`,
		},
		{
			"nothing leads outside",
			files{
				"tsconfig.json":  `{"extends":["../base.json","/base.json"],"references":[{"path":".."}],"files":[],"compilerOptions":{"baseUrl":"..","rootDirs":[".",".."],"paths":{"up/*":["../*","/*"]}}}`,
				"package.json":   `{"dependencies":{"far":"file:../far"},"imports":{"#up":"../x.ts"}}`,
				"p/package.json": `{"main":"../../x.ts"}`,
				"x.ts":           "",
			},
			`
			a.ts ../x -> unresolved outside the workspace
			a.ts ./y -> unresolved no indexed file
			a.ts /x -> unresolved absolute
			a.ts up/x -> unresolved outside the workspace
			a.ts far -> package far
			a.ts #up -> unresolved do not define
			a.ts ./p -> unresolved no indexed file
			a.ts x -> package x`,
		},
	})
}

func TestExternal(t *testing.T) {
	run(t, []scenario{{"names", files{"lodash.ts src/x.ts": ""}, `
		a.ts lodash -> package lodash
		a.ts lodash/fp/map.js -> package lodash
		a.ts @scope/x/deep -> package @scope/x
		a.ts ./node_modules/@scope/x/i.js -> package @scope/x
		a.ts fs -> package node:fs
		a.ts fs/promises -> package node:fs
		a.ts node:fs/promises -> package node:fs
		a.ts node:test -> package node:test
		a.ts test -> package test
		a.ts process/browser -> package process
		a.ts bun -> package bun
		a.ts bun:test -> package bun:test
		a.ts npm:@a/b@^2/c -> package @a/b
		a.ts jsr:@std/assert@1 -> package jsr:@std/assert
		a.ts https://example.com/x.ts -> unresolved URL
		a.ts virtual:routes -> unresolved bundler
		a.ts @/x -> unresolved no valid package name
		a.ts ~/x -> unresolved no valid package name
		a.ts $lib/x -> unresolved no valid package name
		a.ts @scope -> unresolved no valid package name
		a.ts #x -> unresolved no package.json
		a.ts ?x -> unresolved empty`}})
}

func TestReadsOnlyWhatItNeeds(t *testing.T) {
	host := hosttest.New(
		t,
		files{"p/tsconfig.json": `{"compilerOptions":{"baseUrl":"."}}`, "p/package.json": `{}`, "p/src/b.ts": ""},
		packagejson.New(),
	)
	for _, importer := range []string{"p/src/a.ts", "p/src/c.ts"} {
		for _, specifier := range []string{"./b", "./missing", "lodash", "node:fs"} {
			modules.Resolve(host, importer, specifier, false)
		}
	}
	want := map[string]int{
		"package.json":               1,
		"p/package.json":             1,
		"p/tsconfig.json":            1,
		"p/src/package.json":         1,
		"p/src/missing/package.json": 1, // for the platforms of its index
		"p/src/tsconfig.json":        1,
	}
	if diff := cmp.Diff(want, host.Reads); diff != "" {
		t.Errorf("reads (-want +got):\n%s", diff)
	}
}

// monorepo adds a root whose workspaces are the folders of packages/.
func monorepo(members files) files {
	all := files{"package.json": `{"private":true,"workspaces":["packages/*"]}`}
	maps.Copy(all, members)
	return all
}
