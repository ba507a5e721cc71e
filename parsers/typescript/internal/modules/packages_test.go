package modules_test

import "testing"

func TestExportsAndImports(t *testing.T) {
	run(t, []scenario{
		{"subpaths", monorepo(files{
			"packages/p/package.json": `{"name":"p","main":"main.ts","exports":{
				".":"./a.ts", "./list":["bad","./missing.ts","./b.js"], "./f/*":"./f/*.ts", "./f/*.js":"./g/*.js",
				"./f/secret/*":null, "./old/":"./f/", "./up":"./../q/x.ts", "./package.json":"./package.json",
				"./hidden":{"import":null}, "./next":[null,"./a.ts"], "./empty":{"types":[],"default":"./a.ts"},
				"./nested":{"types":{"import":null},"default":"./a.ts"}, "./other":{"browser":null,"default":"./a.ts"}}}`,
			"packages/p/a.ts packages/p/b.ts packages/p/main.ts packages/p/f/x.ts packages/p/g/x.ts packages/p/f/secret/k.ts packages/q/x.ts": "",
		}), `
			m.ts p -> packages/p/a.ts
			m.ts p/list -> packages/p/b.ts
			m.ts p/f/x -> packages/p/f/x.ts
			m.ts p/f/x.js -> packages/p/g/x.ts
			m.ts p/old/x.js -> packages/p/f/x.ts
			m.ts p/package.json -> packages/p/package.json
			m.ts p/f/secret/k -> unresolved does not export "./f/secret/k"
			m.ts p/hidden -> unresolved does not export
			m.ts p/next -> unresolved does not export
			m.ts p/nested -> unresolved does not export
			m.ts p/empty -> packages/p/a.ts
			m.ts p/other -> packages/p/a.ts
			m.ts p/up -> unresolved does not export
			m.ts p/f/../../q/x -> unresolved does not export
			m.ts p/main -> unresolved does not export
			m.ts p/f/y -> unresolved exports "./f/y" as ./f/y.ts`},
		{"conditions", monorepo(files{
			"packages/p/package.json": `{"name":"p","exports":{
				".":{"browser":"./web.ts","mine":"./mine.ts","require":"./cjs.ts","import":{"node":"./node.ts","default":"./esm.ts"}},
				"./order":{"default":"./esm.ts","types":"./cjs.ts"}, "./typed":{"import":"./plain.js","types":"./t.d.ts"},
				"./v":{"types@<5":"./web.ts","types@>=5.2":"./t.d.ts"}, "./one":{"require":"./cjs.ts"}, "./web":{"browser":"./web.ts"}}}`,
			"packages/p/web.ts packages/p/mine.ts packages/p/cjs.ts packages/p/node.ts packages/p/esm.ts packages/p/plain.js packages/p/t.d.ts": "",
			"custom/tsconfig.json": `{"compilerOptions":{"customConditions":["mine"]}}`,
			"n16/tsconfig.json":    `{"compilerOptions":{"module":"NodeNext"}}`,
			"cjs/tsconfig.json":    `{"compilerOptions":{"module":"CommonJS"}}`,
			"n16/esm/package.json": `{"type":"module"}`,
			"n10/tsconfig.json":    `{"compilerOptions":{"moduleResolution":"node10"}}`,
		}), `
			m.ts p -> packages/p/esm.ts
			m.ts require(p) -> packages/p/cjs.ts
			m.cts p -> packages/p/cjs.ts
			custom/m.ts p -> packages/p/mine.ts
			n16/m.ts p -> packages/p/cjs.ts
			n16/m.mts p -> packages/p/node.ts
			n16/esm/m.ts p -> packages/p/node.ts
			cjs/m.ts p -> packages/p/cjs.ts
			cjs/m.mts p -> packages/p/esm.ts
			cjs/m.ts p/mine -> unresolved does not export
			n10/m.ts p/mine -> packages/p/mine.ts
			m.ts p/order -> packages/p/esm.ts
			m.ts p/typed -> packages/p/t.d.ts for packages/p/plain.js
			m.ts p/v -> packages/p/t.d.ts
			m.ts p/one -> packages/p/cjs.ts
			m.ts p/web -> unresolved does not export`},
		{"imports and self-name", files{
			"!package.json": `{"name":"me","exports":{"./x":"./src/x.ts"},"imports":{
				"#x":"./src/x.js", "#in/*":"./dist/*.js", "#dep":{"browser":"./src/x.ts","import":"lodash/fp","default":"./src/x.ts"},
				"#fs":"node:fs", "#self":"me/x", "#loop":"#loop", "#gone":"./gone.js"}}`,
			"tsconfig.json":      `{"compilerOptions":{"outDir":"dist","rootDir":"src"}}`,
			"inner/package.json": `{}`,
			"src/x.ts":           "",
		}, `
			src/m.ts #x -> src/x.ts
			src/m.ts #in/x -> src/x.ts
			src/m.ts #dep -> package lodash
			src/m.ts #fs -> package node:fs
			src/m.ts #self -> src/x.ts
			src/m.ts #loop -> unresolved do not define
			src/m.ts #gone -> unresolved send it to ./gone.js
			inner/m.ts #x -> unresolved inner/package.json
			src/m.ts me/x -> src/x.ts
			src/m.ts me/y -> unresolved does not export`},
		{"fields before exports", monorepo(files{
			"packages/a/package.json":     `{"name":"a","main":"m.js","typings":"t.d.ts"}`,
			"packages/b/package.json":     `{"name":"b","module":"e.js","exports":null}`,
			"packages/c/package.json":     `{"name":"c","main":"dist/c.js","source":"code/start.ts"}`,
			"packages/d/package.json":     `{"name":"d"}`,
			"packages/d/sub/package.json": `{"main":"../deep/x.js"}`,
			"packages/v/package.json":     `{"name":"v","types":"i.d.ts","typesVersions":{"<4":{"*":["old/*"]},">=4.1":{"*":["new/*"]}}}`,
			"packages/a/m.js packages/a/t.d.ts packages/b/e.js packages/c/code/start.ts packages/d/index.ts packages/d/deep/x.ts": "",
			"packages/v/i.d.ts packages/v/old/i.d.ts packages/v/new/i.d.ts packages/v/new/s.d.ts packages/v/s.js":                 "",
		}), `
			m.ts a -> packages/a/t.d.ts for packages/a/m.js
			m.ts b -> packages/b/e.js
			m.ts c -> packages/c/code/start.ts
			m.ts d -> packages/d/index.ts
			m.ts d/deep/x.js -> packages/d/deep/x.ts
			m.ts d/sub -> packages/d/deep/x.ts
			m.ts d/nothing -> unresolved no indexed source for "./nothing"
			m.ts v -> packages/v/new/i.d.ts
			m.ts v/s -> packages/v/new/s.d.ts for packages/v/s.js`},
	})
}

func TestDeclarationsNameTheirCode(t *testing.T) {
	run(t, []scenario{
		{"side by side", files{
			"e.d.mts e.mjs c.d.cts c.cjs v.d.ts v.jsx only.d.ts dir/index.d.ts dir/index.js up.d.ts up/index.js": "",
			"data.json data.d.json.ts api.d.ts api.js":                                                           "",
			"tsconfig.json": `{"compilerOptions":{"paths":{"api":["./api.d.ts"],"shim":["./only.d.ts"]}}}`,
		}, `
			a.ts ./e.mjs -> e.d.mts for e.mjs
			a.js require(./c.cjs) -> c.d.cts for c.cjs
			a.ts ./v -> v.d.ts for v.jsx
			a.ts ./dir -> dir/index.d.ts for dir/index.js
			a.ts ./up -> up.d.ts for up/index.js
			a.ts ./data.json -> data.d.json.ts for data.json
			a.ts api -> api.d.ts for api.js
			a.ts ./only -> only.d.ts
			a.ts shim -> only.d.ts`},
		{
			"in different folders",
			files{
				"package.json": `{"name":"me","main":"lib/start.js","types":"types/all.d.ts"}`,
				"p/package.json": `{"name":"p","imports":{"#db":{"types":"./t/db.d.ts","default":"./code/db.js"}},"exports":{
				".":{"types":"./t/index.d.ts","require":"./code/main.cjs","default":"./code/main.js"},
				"./unbuilt":{"types":"./t/index.d.ts","default":"./dist/extra.js"},
				"./types":{"types":"./t/db.d.ts"}}}`,
				"lib/start.js types/all.d.ts p/t/index.d.ts p/t/db.d.ts p/code/main.cjs p/code/main.js p/code/db.js p/src/extra.js": "",
			},
			`
			test/a.js require(..) -> types/all.d.ts for lib/start.js
			test/a.js me -> types/all.d.ts for lib/start.js
			m.ts p -> p/t/index.d.ts for p/code/main.js
			m.js require(p) -> p/t/index.d.ts for p/code/main.cjs
			m.ts p/unbuilt -> p/t/index.d.ts for p/src/extra.js
			m.ts p/types -> p/t/db.d.ts
			p/m.ts #db -> p/t/db.d.ts for p/code/db.js`,
		},
	})
}

func TestUnbuilt(t *testing.T) {
	// With no list of workspaces, the one package named p is found wherever it is.
	run(t, []scenario{
		{
			"outDir and rootDir come before conventions",
			files{
				"p/package.json":  `{"name":"p","exports":{".":"./dist/fmt.js","./t":{"types":"./decl/t.d.ts"},"./all/*":"./dist/*.js"}}`,
				"p/tsconfig.json": `{"compilerOptions":{"outDir":"dist","declarationDir":"decl","rootDir":"code"}}`,
				"p/code/fmt.ts p/src/fmt.ts p/code/t.tsx p/code/a/b.ts p/dist/fmt.d.ts": "",
			},
			`
			m.ts p -> p/code/fmt.ts
			m.ts p/t -> p/code/t.tsx
			m.ts p/all/a/b -> p/code/a/b.ts`,
		},
		{"a project for building, without rootDir", files{
			"p/package.json":        `{"name":"p","main":"release/fmt.js"}`,
			"p/tsconfig.build.json": `{"include":["code/**/*"],"compilerOptions":{"outDir":"release"}}`,
			"p/code/fmt.ts":         "",
		}, `
			m.ts p -> p/code/fmt.ts
			m.ts p/release/fmt -> p/code/fmt.ts`},
		{"a referenced project", files{
			"p/package.json":  `{"name":"p","main":"../out/p/code/fmt.js"}`,
			"p/tsconfig.json": `{"files":[],"references":[{"path":"./emit.json"}]}`,
			"p/emit.json":     `{"include":["code"],"compilerOptions":{"composite":true,"outDir":"../out/p"}}`,
			"p/code/fmt.ts":   "",
		}, `m.ts p -> p/code/fmt.ts`},
		{"conventions", files{
			"p/package.json": `{"name":"p","exports":{".":"./dist/fmt.js","./x":"./dist/esm/x.mjs","./i":"./lib/index.d.ts",
				"./dir":"./build/dir.cjs.js","./flat":"./x.js","./whole":"./dist/src/x.js","./s.css":"./dist/s.css",
				"./own":{"@p/source":"./src/fmt.ts","default":"./dist/x.js"},"./gone":"./dist/gone.js","./other":"./vendor/x.js"}}`,
			"p/src/fmt.ts p/src/x.ts p/src/index.ts p/src/dir/index.ts p/src/s.css p/test/gone.ts": "",
		}, `
			m.ts p -> p/src/fmt.ts
			m.ts p/x -> p/src/x.ts
			m.ts p/i -> p/src/index.ts
			m.ts p/dir -> p/src/dir/index.ts
			m.ts p/flat -> p/src/x.ts
			m.ts p/whole -> p/src/x.ts
			m.ts p/s.css -> p/src/s.css
			m.ts p/own -> p/src/fmt.ts
			m.ts p/gone -> unresolved no indexed source
			m.ts p/other -> unresolved no indexed source`},
		{"a folder for declarations is not src/types", files{
			"p/package.json":  `{"name":"p","types":"dist/types/index.d.ts"}`,
			"q/package.json":  `{"name":"q","types":"dist/types/index.d.ts"}`,
			"r/package.json":  `{"name":"r","exports":{".":"./dist/index.js","./types":"./dist/types/index.js"}}`,
			"q/tsconfig.json": `{"compilerOptions":{"outDir":"dist"}}`,
			"p/src/index.ts p/src/types/index.ts q/src/index.ts q/src/types/index.ts r/src/index.ts r/src/types/index.ts": "",
		}, `
			m.ts p -> p/src/index.ts
			m.ts q -> q/src/index.ts
			m.ts r/types -> r/src/types/index.ts`},
		{"bundles and packages published from their output", files{
			"p/package.json": `{"name":"p","main":"dist/my-library.umd.js"}`,
			"q/package.json": `{"name":"q"}`,
			"r/package.json": `{"name":"r","main":"native/addon.node"}`,
			"p/src/index.ts q/src/index.ts q/src/util/a.ts r/src/index.ts": "",
		}, `
			m.ts p -> p/src/index.ts
			m.ts q -> q/src/index.ts
			m.ts q/util/a -> q/src/util/a.ts
			m.ts r -> unresolved no indexed source`},
	})
}

func TestWorkspaces(t *testing.T) {
	run(t, []scenario{
		{"only members are linked", monorepo(files{
			"packages/app/package.json":                `{"name":"app","dependencies":{"lib":"^1.0.0","events":"workspace:*","gone":"workspace:*"}}`,
			"packages/app/esm/package.json":            `{"type":"module"}`,
			"packages/lib/package.json a/package.json": `{"name":"lib"}`,
			"packages/events/package.json":             `{"name":"events"}`,
			"packages/app/fixtures/react/package.json": `{"name":"react"}`,
			"examples/pinned/package.json":             `{"dependencies":{"lib":"1.0.0"}}`,
			"examples/loose/package.json":              `{"name":"loose"}`,
			"packages/lib/index.ts a/index.ts packages/events/index.ts packages/app/fixtures/react/index.js": "",
		}), `
			packages/app/m.ts lib -> packages/lib/index.ts
			packages/app/m.ts react -> package react
			packages/app/esm/m.ts react -> package react
			m.ts react -> package react
			packages/app/m.ts events -> packages/events/index.ts
			packages/lib/m.ts events -> package node:events
			packages/app/m.ts gone -> unresolved no indexed member
			examples/pinned/m.ts lib -> package lib
			examples/loose/m.ts lib -> packages/lib/index.ts`},
		{"no list", files{
			"package.json":                  `{"name":"root","devDependencies":{"react":"^19"}}`,
			"libs/a/package.json":           `{"name":"a"}`,
			"fixtures/r/package.json":       `{"name":"react"}`,
			"x/package.json y/package.json": `{"name":"twin"}`,
			"demo/package.json":             `{"name":"express","dependencies":{"root":"^1","express":"^4"}}`,
			"index.ts libs/a/index.ts fixtures/r/index.js x/index.ts y/index.ts demo/index.js": "",
		}, `
			m.ts a -> libs/a/index.ts
			libs/a/m.ts react -> package react
			m.ts twin -> unresolved several packages
			y/m.ts twin -> y/index.ts
			demo/m.js root -> index.ts
			demo/m.js root/published-only -> package root
			demo/m.js express -> package express`},
		{"fixtures with no list", files{
			"test/fixtures/r/package.json":   `{"name":"react"}`,
			"examples/v/package.json":        `{"name":"vue"}`,
			"packages/test/kit/package.json": `{"name":"kit"}`,
			"test/fixtures/r/index.js examples/v/index.js packages/test/kit/index.js": "",
		}, `
			src/m.ts react -> package react
			src/m.ts vue -> package vue
			src/m.ts kit -> packages/test/kit/index.js
			test/fixtures/app/m.ts react -> test/fixtures/r/index.js`},
		{
			"fixtures that a pattern covers",
			files{
				"package.json":                `{"workspaces":["**"],"dependencies":{"react":"^19.0.0","any":"*","exact":"^1.2.3","own":"workspace:^"}}`,
				"__fixtures__/r/package.json": `{"name":"react","version":"0.0.1"}`,
				"__fixtures__/a/package.json": `{"name":"any"}`,
				"__fixtures__/e/package.json": `{"name":"exact","version":"1.2.3"}`,
				"__fixtures__/o/package.json": `{"name":"own"}`,
				"__fixtures__/r/index.js __fixtures__/a/index.js __fixtures__/e/index.js __fixtures__/o/index.js": "",
			},
			`
			m.ts react -> package react
			m.ts any -> __fixtures__/a/index.js
			m.ts exact -> __fixtures__/e/index.js
			m.ts own -> __fixtures__/o/index.js`,
		},
		{"specifiers", monorepo(files{
			"packages/app/package.json": `{"name":"app","dependencies":{"f":"file:../../vendor/v","~":"link:./src",
				"w":"workspace:lib@*","lib":"npm:other@2"}}`,
			"packages/lib/package.json": `{"name":"lib"}`,
			"vendor/v/package.json":     `{"name":"v"}`,
			"packages/lib/index.ts vendor/v/index.ts packages/app/src/x.ts": "",
		}), `
			packages/app/m.ts f -> vendor/v/index.ts
			packages/app/m.ts ~/x -> packages/app/src/x.ts
			packages/app/m.ts w -> packages/lib/index.ts
			packages/app/m.ts lib/x -> package other`},
	})
}
