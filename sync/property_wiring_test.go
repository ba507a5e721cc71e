package sync_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// wiringKinds are the files of applications: settings, routes, requests, templates, and what is loaded by name.
var wiringKinds = []kind{
	{path: "«¦src/»package.json", whole: true, lines: []string{
		`{"name": "p", «"private": true, ¦"main": "a.ts", ¦»"dependencies": {"«next¦expo¦lodash»": "1"}«¦, "jest": {"setupFiles": ["./$file"]}»}`,
	}},
	{path: "«¦src/»«vite.config.ts¦jest.config.js¦svelte.config.js»", lines: []string{
		`export default { alias: { '@': path.resolve(__dirname, '«src¦lib¦.»') }, extensions: ['.vue'] }`,
		`module.exports = { moduleNameMapper: { '^@/(.*)': '<rootDir>/src/$file' }, setupFiles: ['./«src/¦»$file.ts'] }`,
	}},
	{path: "src/«¦lib/¦__mocks__/¦pages/¦app/[id]/»«a¦b¦a.ios¦route¦lodash».ts", lines: []string{
		`import { $value } from '«./a¦./b¦@/a¦lodash»'`,
		`export function «GET¦x¦make»() {}`,
		`export const y = Router(); y.«get¦post»('$address', $value); y.use('$address', $value)`,
		`export default (app) => app.register($value, { prefix: '$address' })`,
		`export const all = import.meta.glob('./«*¦**/*».ts'), one = new URL('./$file.ts', import.meta.url)`,
		`export const ask = () => fetch('$address$address')`,
		`@Component({ templateUrl: './$file.html' }) export class $class { $member() {} }`,
		`app.component('$class', $value)`,
	}},
	{path: "src/$file.test.ts", lines: []string{
		`vi.mock('«./a¦lodash»')`, `it('$member', () => client.get(«'$address'¦'$address$address'¦x»))`,
	}},
	{
		path:  "src/$file.«vue¦mdx»",
		lines: []string{"import { $value } from './$file'\n", `<template><$class /></template>`},
	},
	{path: "src/«¦templates/»$file.html", lines: []string{
		`<b (click)="$member()">{{ x.$member }}</b>`,
		`{% include "$file.html" %}{% load a %}`,
		`<script src="/$file.ts"></script>`,
	}},
	{path: "src/«¦lib/¦templatetags/»«a¦b¦urls¦settings¦__init__¦conftest¦test_a».py", lines: []string{
		"from django.urls import path, include\nimport «a¦b¦lib.a»",
		"urlpatterns = [path('$address', «a.make¦include('«urls¦lib.urls»')»)]",
		"x = APIRouter()\n@x.get('$address')\ndef make(): render('$file.html')",
		"x.include_router(«a¦b».x, prefix='$address')",
		"INSTALLED_APPS = ['lib']\nMIDDLEWARE = ['a.make']",
		"import sys\nsys.path.append('src/lib')",
		"__path__ = extend_path(__path__, __name__)",
		"def test_a(client): client.get('$address')",
	}},
	{path: "src/«a¦b¦a_test».go", whole: true, lines: []string{
		"package lib\nimport \"net/http\"\n«//go:embed *.html\nvar X string\n¦»«func H() {}\n¦»" +
			"func «F¦G»(m *http.ServeMux) { m.Handle(\"$address/\", «H¦G(m)»); http.Get(\"$address/1\") }\n",
	}},
}

func init() { vocabulary["address"] = []string{"/a", "/b", "/a/b", "/a/1"} }

func TestTheLiveGraphOfApplicationsEqualsAFreshIndex(t *testing.T) {
	keepsEqualToAFreshIndex(t, wiringKinds)
}

func keepsEqualToAFreshIndex(t *testing.T, kinds []kind) {
	for seed := range *seeds {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			h := &history{dice{rand.New(rand.NewPCG(uint64(seed), 2))}, kbtest.New(t), map[string]string{}, map[string]kind{}}
			create := func() []string {
				k := kinds[h.IntN(len(kinds))]
				return h.put(h.fill(k.path), h.content(k), k)
			}
			for range 50 {
				create()
			}
			h.Sync()
			for range 15 {
				h.Sync(slices.Concat(create(), h.step())...)
				h.RequireFresh()
			}
			kbtest.Equal(t, "faults", h.SQL(`
				SELECT reason FROM v_unresolved WHERE reason LIKE 'linking failed%' OR reason LIKE '% is not indexed'
				UNION SELECT reason FROM v_file WHERE reason LIKE 'internal error%'`), "")
		})
	}
}
