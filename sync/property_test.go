package sync_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

var seeds = flag.Int("seeds", 8, "how many seeded histories each property test tries")

// dice draws everything random in a history from its seed.
type dice struct{ *rand.Rand }

func (d dice) of(choices ...string) string { return choices[d.IntN(len(choices))] }

// fill replaces each «a¦b¦c» of a template with one of its choices, and each $KIND with a word of that kind.
func (d dice) fill(template string) string {
	for {
		start := strings.LastIndex(template, "«")
		if start < 0 {
			break
		}
		end := start + strings.Index(template[start:], "»")
		template = template[:start] + d.of(strings.Split(template[start+len("«"):end], "¦")...) + template[end+len("»"):]
	}
	return os.Expand(template, func(kind string) string { return d.of(vocabulary[kind]...) })
}

// The vocabulary is small so that names collide, references come and go, and cycles form.
var vocabulary = map[string][]string{
	"dir":  {"src", "src/lib", "packages/p/src", "packages/q/src"},
	"file": {"a", "b", "index"},
	"from": {
		"./a",
		"./b.js",
		"./index",
		".",
		"..",
		"./lib",
		"../a",
		"@/a",
		"@/b",
		"p",
		"q",
		"p/b",
		"lodash",
		"#x",
		"./a.vue",
		"./b.css",
	},
	"value":  {"x", "y", "make"},
	"class":  {"A", "B"},
	"member": {"run", "next"},
	"pkg":    {"p", "q", "lodash"},
	"spec":   {"A", "B", "lib"},
	"id":     {"REQ-1", "REQ-2", "A/REQ-1", "ADR-1", "INV-1", "dsn~x~1", "dsn~x~2"},
	"code":   {"E_ONE", "E_TWO"},
	"page":   {"a.md", "b.spec.md", "../a.md", "lib", "lib/b.md#run", "#next", "a.ts", "/src/index.spec.md"},
}

// A kind of file has a template for its paths and some for its lines. Every parser has at least one kind here.
type kind struct {
	path  string
	lines []string
	// whole says that a file is one of the lines rather than several.
	whole bool
}

// body marks a place inside a function where statements can be added.
const body = "/*body*/"

var typescriptLines = []string{
	`import { $value, $class } from '$from'`,
	`import «type ¦»{ $class as Other } from '$from'`,
	`import * as ns from '$from'`,
	`import main from '$from'`,
	`import '$from'`,
	`export * from '$from'`,
	`export * from '$from'`,
	`export * as $value from '$from'`,
	`export { $value«¦ as $value¦ as default» } from '$from'`,
	`export { $class } from '$from'`,
	`export const $value = «1¦new $class()¦make()¦y¦{ $member() { ` + body + ` } }»`,
	`export function make()«¦: $class¦: Other» { ` + body + `; return «new $class()¦x¦ns.$value¦y.$member()» }`,
	`«/** Doc. */ ¦»export class $class«¦ extends Other¦ extends ns.$class¦ implements $class» { $member()«¦: $class» { ` + body + `; return this } }`,
	`export interface $class«¦ extends Other» { $member(): $class }`,
	`export default «$value¦class { $member() {} }»`,
	`«$value¦ns.$value¦make()¦main¦new $class()¦new Other()¦shared».$member()«¦.$member()»`,
	`declare module '$from' { interface $class { $member(): void } }`,
	`declare global { const shared: $class }`,
	`declare global { interface «Window¦$class» { $member«: $class¦(): void» } }`,
	`«declare const shared: $class¦interface $class { $member(): Other }¦window.$member.$member()»`,
	`export type $class = «{ $member: Other }¦Partial<Other>¦Pick<Other, '$member'> | { $member(): void }¦Other['$member']»`,
	`export const $value: «$class¦Other» = { $member«: 1¦() {}¦»«¦, ...$value» }`,
	`export function make({ $member }: «$class¦Other») { return «() => import('$from')¦$member» }`,
	`import { useState } from 'react'; useState<$class>()[0].$member`,
	`«const = ;¦¦// note»`,
	`// «@implements $id¦@spec $spec¦see $id¦[impl->$id]¦@implements REQ-1@0a0b0c0d»`,
	`export function fail() { ` + body + `; throw new Error('$code') }`,
	`@Injectable() export class Service { constructor(a: $class, @Inject($value) b) {} @Get('$member') $member() {} }`,
	`app.get('/$member', $value); export const providers = [{ provide: $value, useClass: $class }]`,
}

var markdownLines = []string{
	"«# Title¦## $member¦## $member {#$member}»",
	"\n| Field | Value |\n|-|-|\n| ID | $spec |\n| «Depends-On¦Supersedes» | «doc:$spec¦path:src/$file.spec.md» |\n",
	"\n| Rule ID | Condition | Code |\n|-|-|-|\n| REQ-«1¦2» | $member, unlike $id | $code |\n",
	"### «REQ-1¦REQ-2¦ADR-1¦INV-1» $member",
	"\n`dsn~x~«1¦2»`\n\nCovers: $id\n",
	"See [this]($page), `«$value¦$class.$member¦$file.ts¦src/$file.md¦$code»` and $id.",
}

var kinds = []kind{
	{path: "$dir/$file.ts", lines: typescriptLines},
	{path: "$dir/$file.ts", lines: typescriptLines},
	{path: "$dir/$file.«ts¦tsx¦d.ts»", lines: typescriptLines},
	{path: "$dir/$file.tsx", lines: []string{
		`import { $value, $class as Other } from '$from'`,
		`export function $class(props: Other) { return <Other $member={1}><i $member /></Other> }`,
		`declare global { namespace JSX { interface IntrinsicElements { i: Other } } }`,
	}},
	{path: "$dir/$file.«md¦spec.md»", lines: markdownLines},
	{path: "«$dir/$file.spec¦src/adr/1-$file».md", lines: markdownLines},
	{path: "$dir/$file.«vue¦svelte¦astro»", lines: []string{
		`<script lang="ts">import { $value, $class } from '$from'; import Main from './$file.vue'</script>`,
		`<script>export function make() { ` + body + ` }</script>`,
		`<Main :a="$value" b={$value} />`,
		`<$class>{{ $value.$member() }}</$class>`,
	}},
	{path: "$dir/$file.«css¦java¦sh»", lines: []string{`/* @implements $id */`, `# @tests $id`, `fail("$code");`}},
	{path: "$dir/$file.js", lines: []string{
		`const { $value } = require('$from')`,
		`module.exports = «require('$from')¦{ $value() {} }»`,
		`exports.$value = function () { ` + body + ` }`,
		`$value()`,
		`function $class() { this.$member = «1¦new $class()» }; $class.«prototype.¦»$member = function () { this.$member() }`,
		`new $class().$member()`,
		`/** @import { $class } from '$from' */`,
		`/** @typedef {«import('$from').$class¦{ $member(): $class }»} $class */`,
		`/** @param {«$class¦?$class¦import('$from').$class»} a */ function $value(a) { a.$member() }`,
		`function flow(a: ?$class) { (a: $class).$member() }`,
	}},
	{path: "$dir/$file.test.ts", lines: []string{
		`import { $value, $class } from '$from'`,
		`it«¦.skip»('«$member¦$id¦$code»', () => { ` + body + `; expect($value.$member()).toBe(1) })`,
		`describe('$class', () => { beforeEach(() => make()); it('$member', () => new $class().$member()) })`,
	}},
	{path: "«¦packages/p/¦packages/q/¦src/¦src/fixtures/p/»package.json", whole: true, lines: []string{
		`{«"name": "$pkg", ¦"name": "$pkg", ¦»«"workspaces": ["packages/*"], ¦»«"dependencies": {"$pkg": "«*¦1¦workspace:*»"}, ¦»` +
			`«"imports": {"#x": "./src/$file.ts"}, ¦»«"main": "dist/$file.js"¦"exports": {".": "./src/$file.ts", "./*": "./dist/*.js"}»}`,
	}},
	{path: "«tsconfig¦base¦packages/p/tsconfig¦node_modules/base/tsconfig».json", whole: true, lines: []string{
		`{«"extends": "«./base.json¦../../base.json¦base/tsconfig.json»", ¦»"compilerOptions": {«"baseUrl": "«.¦../..»", ¦»«"paths": {"@/*": ["./$dir/*"]}¦»}}`,
	}},
	{path: "«¦src/¦packages/p/»«dist¦coverage»/«a.js¦a.ts¦a.md¦sorter.js»", lines: []string{"export const $value = 1"}},
	{path: "«¦src/».gitignore", lines: []string{"«lib/¦a.ts¦!a.ts¦/packages/q¦base.json¦# none»"}},
}

func (d dice) content(k kind) string {
	if k.whole {
		return d.fill(d.of(k.lines...))
	}
	var lines []string
	for range 1 + d.IntN(min(7, len(k.lines))) {
		lines = append(lines, d.fill(d.of(k.lines...)))
	}
	return strings.Join(lines, "\n") + "\n"
}

// history edits a workspace at random.
type history struct {
	dice
	*kbtest.Workspace
	// written holds the last content and kind of every path that ever existed.
	written map[string]string
	kinds   map[string]kind
}

func newHistory(t *testing.T, seed int) *history {
	h := &history{dice{rand.New(rand.NewPCG(uint64(seed), 0))}, kbtest.New(t), map[string]string{}, map[string]kind{}}
	for range 30 {
		h.create()
	}
	h.Sync()
	return h
}

func (h *history) put(file, content string, k kind) []string {
	h.Write(file, content)
	h.written[file], h.kinds[file] = content, k
	return []string{file}
}

func (h *history) create() []string {
	k := kinds[h.IntN(len(kinds))]
	return h.put(h.fill(k.path), h.content(k), k)
}

func (h *history) exists(file string) bool {
	_, err := os.Stat(h.Path(file))
	return err == nil
}

// step makes one change and returns the paths that a watcher would report.
func (h *history) step() []string {
	file := h.of(slices.Sorted(maps.Keys(h.written))...)
	k := h.kinds[file]
	dir := path.Dir(file)
	other := h.fill("$dir")
	switch n := h.IntN(12); {
	case !h.exists(file):
		return h.put(file, h.written[file], k)
	case n < 4 && !k.whole:
		lines := strings.Split(h.written[file], "\n")
		lines[h.IntN(len(lines))] = h.fill(h.of(k.lines...))
		return h.put(file, strings.Join(lines, "\n"), k)
	case n < 5:
		return h.put(file, h.content(k), k)
	case n < 7:
		h.Remove(file)
		return []string{file}
	case n == 7:
		to := h.fill(k.path)
		h.Move(file, to)
		h.written[to], h.kinds[to] = h.written[file], k
		return []string{file, to}
	case n == 8 && dir != "." && !strings.HasPrefix(other, dir) && !strings.HasPrefix(dir, other):
		h.Remove(other)
		h.Move(dir, other)
		return []string{dir, other}
	}
	return h.create()
}

func eachSeed(t *testing.T, test func(*testing.T, *history)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			test(t, newHistory(t, seed))
		})
	}
}

// @tests PROMISE-1
func TestTheLiveGraphEqualsAFreshIndexAfterEveryStep(t *testing.T) {
	eachSeed(t, func(t *testing.T, h *history) {
		for step := range 25 {
			var touched []string
			for range 1 + h.IntN(3) {
				touched = append(touched, h.step()...)
			}
			t.Logf("step %d touches %s", step, touched)
			if h.IntN(4) == 0 {
				touched = nil
			}
			h.Sync(touched...)
			h.RequireFresh()
		}
		kbtest.Equal(t, "faults", h.SQL(`
			SELECT 'relation without evidence' FROM relation_evidence JOIN fact ON id = fact_id
			  WHERE file_id IS NULL AND fact_key <> 'dependency:renamed' -- to a package that has since left the workspace
			UNION SELECT 'repeated key' FROM fact GROUP BY entity_id, fact_type_id, fact_key HAVING count(*) > 1
			UNION SELECT 'hidden relation' FROM relation WHERE relation_type_id <> 7 AND id NOT IN (SELECT relation_id FROM v_relation)
			UNION SELECT 'dead site' FROM site JOIN entity e ON e.id IN (src_entity_id, dst_entity_id) WHERE is_deleted
			UNION SELECT reason FROM v_unresolved WHERE reason LIKE 'linking failed%' OR reason LIKE '% is not indexed'
			UNION SELECT reason FROM v_file WHERE reason LIKE 'internal error%'
			UNION SELECT 'words' WHERE (SELECT count(*) FROM entity_fts) <> (SELECT count(*) FROM entity)`), "")
	})
}

func TestAnEditInsideAFunctionBodyRelinksNoOtherFile(t *testing.T) {
	eachSeed(t, func(t *testing.T, h *history) {
		// Some seeds ignore every file that has a body. No generated rule ignores this one.
		h.Sync(h.put("src/b.ts", h.written["src/b.ts"]+"export function added() { "+body+" }\n", kinds[0])...)
		edited := 0
		for _, file := range slices.Sorted(maps.Keys(h.written)) {
			statement := h.fill(
				"\n«const local = $value¦void new $class().$member()¦if (y) make()¦for (const i of [1]) x.$member(i)»;\n",
			)
			if !strings.Contains(h.written[file], body) {
				continue
			}
			h.put(file, strings.Replace(h.written[file], body, statement, 1), h.kinds[file])
			stats := h.Sync(file).Stats
			edited += stats.FilesExtracted
			kbtest.Equal(t, "files linked after "+statement+" in\n"+h.written[file], stats.FilesLinked, stats.FilesExtracted)
		}
		h.RequireFresh()
		if edited == 0 {
			t.Fatal("no indexed file had a body to edit")
		}
	})
}
