package web_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/front/web"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

const (
	markup = `<img src=x onerror=alert(1)>`
	users  = 2000
	token  = "secret"
)

// shop serves a workspace in which one function has thousands of users, and markup stands wherever text can.
func shop(t *testing.T) (*kbtest.Workspace, *httptest.Server) {
	var callers strings.Builder
	for i := range users {
		fmt.Fprintf(&callers, "export function caller%04d() { return tax(%d) }\n", i, i)
	}
	w := kbtest.New(
		t,
		"package.json",
		`{"workspaces": ["core", "app"]}`,
		"core/package.json",
		`{"name": "core", "main": "tax.ts", "description": "`+markup+`"}`,
		"core/tax.ts",
		"/** Adds "+markup+" tax.\n * @implements REQ-1 */\nexport function tax(n: number) { return round(n) }\nfunction round(n: number) { return n }\n",
		"core/tax.test.ts",
		"import { tax } from './tax'\nit('"+markup+"', () => { tax(1) })\n",
		"app/package.json",
		`{"name": "app", "dependencies": {"core": "*"}}`,
		"app/callers.ts",
		"import { tax } from 'core'\n"+callers.String(),
		"app/odd &name#.ts",
		"export const odd = { '"+markup+"'() {} }\nlet broken = (",
		"app/server.ts",
		"import express from 'express'\nexpress().get('/carts/"+markup+"', (request, reply) => reply.end())\n",
		"app/schema.sql",
		"CREATE TABLE carts (id int, \""+markup+"\" text);\n",
		"app/keys.yaml",
		"tax: hush\n",
		"core/old.ts",
		"export function rebate() {}\nexport function kept() {}\n",
		"core/rebates.ts",
		"import { rebate } from './old'\nexport const half = () => rebate('"+markup+"')\n",
		"shop.spec.md",
		"# Shop\n\n- **REQ-1**: Tax is `"+markup+"` added.\n- **REQ-2**: Prices are rounded. [Gone](gone.md)\n",
	)
	w.Sync()
	ask := func(tool string, args tools.Args) {
		kbtest.Equal(t, tool, tools.Call(t.Context(), w.Tools, tool, args).Message(), "")
	}
	w.Write("notes.md", "# Notes\n\nOld line.\n", "core/old.ts", "export function kept() {}\n")
	ask("note_add", tools.Args{"target": "notes.md", "quote": "Old line", "body": "Outdated " + markup})
	ask("note_add", tools.Args{"target": "round", "body": "Unfinished " + markup, "author": markup})
	ask("review_start", tools.Args{"title": markup})
	w.Write("notes.md", "# Notes\n\nNew `"+markup+"`\n")
	ask("review_revision", tools.Args{})
	server := httptest.NewServer(web.Handler(w.Tools, token))
	t.Cleanup(server.Close)
	return w, server
}

func fetch(t *testing.T, method, address, host string) (status int, page string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	kbtest.Must(t, err)
	request.Host = host
	request.URL.RawQuery += "&token=" + token
	response, err := http.DefaultClient.Do(request)
	kbtest.Must(t, err)
	defer func() { kbtest.Must(t, response.Body.Close()) }()
	body, err := io.ReadAll(response.Body)
	kbtest.Must(t, err)
	return response.StatusCode, string(body)
}

func TestThePageOfAnUnusedFunctionShowsTheLinesThatMayUseIt(t *testing.T) {
	w := kbtest.New(
		t,
		"a.py",
		"def send(): ...\n",
		"Old.groovy",
		"class Old { int n = send(); }\n",
		"a.hbs",
		markup+" send\n",
	)
	w.Sync()
	server := httptest.NewServer(web.Handler(w.Tools, token))
	t.Cleanup(server.Close)
	_, page := fetch(t, "GET", server.URL+"/entity?key=send", "")
	for _, want := range []string{"Possible <small>1", "In text <small>1", "Old.groovy#L1", "int n = send();", "a.hbs#L1", "&lt;img"} {
		kbtest.Equal(t, "the page has "+want, strings.Contains(page, want), true)
	}
}

func TestOnlyLoopbackNamesAndOnlyReading(t *testing.T) {
	_, server := shop(t)
	for host, want := range map[string]int{
		"127.0.0.1:7327": 200, "localhost": 200, "[::1]:80": 200, "example.test": 403, "localhost.example.test:7327": 403, "127.0.0.1.example.test": 403,
	} {
		status, _ := fetch(t, "GET", server.URL, host)
		kbtest.Equal(t, host, status, want)
	}
	status, _ := fetch(t, "POST", server.URL+"/health", "")
	kbtest.Equal(t, "POST", status, http.StatusMethodNotAllowed)
}

func TestEveryLinkLeadsToAPageThatShowsTextAsText(t *testing.T) {
	_, server := shop(t)
	links := regexp.MustCompile(`(?:href|src|action)="([^"]*)"`)
	queue := []string{"/", "/search?q=" + url.QueryEscape(markup)}
	seen := map[string]bool{}
	escaped := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		status, page := fetch(t, "GET", server.URL+queue[0], "")
		if status != http.StatusOK || strings.Contains(page, "<img") || strings.Contains(page, "<script") {
			t.Fatalf("%s: status %d:\n%s", queue[0], status, page)
		}
		here, err := url.Parse(queue[0])
		kbtest.Must(t, err)
		escaped[here.Path] = escaped[here.Path] || strings.Contains(page, "&lt;img")
		for _, m := range links.FindAllStringSubmatch(page, -1) {
			to, err := here.Parse(html.UnescapeString(m[1]))
			kbtest.Must(t, err)
			if to.Host != "" {
				t.Fatalf("%s leads to %s", here, to)
			}
			// One of the callers, and the first page of a list, stand for the rest.
			alike := strings.Contains(to.RawQuery, "%23caller") && !strings.Contains(to.RawQuery, "0000") ||
				to.Query().Has("page")
			if next := to.RequestURI(); to.Scheme == "" && !seen[next] && !alike {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	kbtest.Equal(t, "the pages, and which show the markup", escaped, map[string]bool{
		"/":          true,
		"/search":    true,
		"/entity":    true,
		"/graph":     true,
		"/coverage":  true,
		"/health":    false,
		"/packages":  false,
		"/style.css": false,
		"/review":    true,
		"/source":    true, "/references": true, "/users": true, "/uses": true, "/tests": true, "/history": true,
		"/changes": true, "/routes": true, "/tables": true,
	})
}

func TestPagesAdmitTheirLimits(t *testing.T) {
	w, server := shop(t)
	has := func(address string, wantStatus int, texts ...string) {
		t.Helper()
		status, page := fetch(t, "GET", server.URL+address, "")
		kbtest.Equal(t, address, status, wantStatus)
		for _, text := range texts {
			if !strings.Contains(page, text) {
				t.Errorf("%s lacks %q:\n%s", address, text, page)
			}
		}
	}
	has("/entity?key=tax", 200, "REQ-1", "Certain <small>2004", `<a href="/source?path=core%2Ftax.ts#L4">round</a>`)
	has("/users?key=tax", 200, "1–50 of 2001")
	has("/users?key=tax&page=41", 200, "2001–2001 of 2001")
	has("/users?key=tax&page=900", 200, "The list has only 2001")
	has("/references?key=tax&filter=CALLER199", 200, "return tax(1999)")
	has("/references?key=tax&class=text", 200, "app/keys.yaml", "whose text is not shown")
	has("/source?path=app/keys.yaml", 200, "may hold secrets")
	has("/source?path=../outside.ts", 404, "no file")
	has("/tests?key=tax", 200, "core/tax.test.ts")
	has("/history?key=tax", 200, "created")
	has("/changes", 200, "Broken", "core/rebates.ts:2")
	has("/search?q=rebate", 200, `<span class="flag">deleted`)
	has("/search?q=reply", 200, "1 match<")
	has("/coverage", 200, "2 rules in 1 spec")
	has("/coverage?key=REQ-2", 200, "no link", "Suggestions", "@implements")
	has("/entity?key=./core", 200, `<a href="/">workspace</a>`)
	has("/graph?key=tax", 200, "1989 more relations")
	has("/entity?key=taxx", 404, "Near misses", "core/tax.ts")
	has("/search?q=zebra", 200, "No match")
	has("/entity?key=round", 200, "Unfinished")
	has("/search?q=round", 200, "open notes: 1")
	has("/review", 200, "Unfinished", "Outdated", "not found")
	has("/review?revision=000000", 404, "no revision")
	revision := kbtest.AnswerOf(t, tools.Call(t.Context(), w.Tools, "review_revision", nil)).Text("revisionId")
	has(
		"/review?revision="+revision,
		200,
		"<del>Old line.</del></td>\n<td class=\"place\">3</td><td class=\"added\"><ins>New",
		"its passage changed",
	)
	has("/health", 200, "broken link", "partial: line 2")
	w.Write("core/tax.ts", "export function tax() { return 'new' }\n")
	has("/entity?key=tax", 200, "stale", "catching up", "&#39;new&#39;")
}

func TestALineLinksOnlyTheNamesThatResolve(t *testing.T) {
	w := kbtest.New(
		t,
		"a.ts",
		"export class A { run() {} size = 1 }\nexport class B { run() {} }\nexport const apiKey = 'zqxj81vw02kfy7'\n",
		"b.ts",
		"import { A, B } from './a'\nexport function f(a: A, b: B, size = 2) {\n  a.size = size // if A\n  a.run(b.run())\n}\n",
	)
	w.Sync()
	server := httptest.NewServer(web.Handler(w.Tools, token))
	t.Cleanup(server.Close)
	_, page := fetch(t, "GET", server.URL+"/source?path=b.ts", "")
	for _, want := range []string{
		`a.<a href="/source?path=a.ts#L1">size</a> = size <span class="comment">// if A</span>`,
		`a.<a href="/entity?key=run">run</a>(b.<a href="/entity?key=run">run</a>())`,
		`<span class="keyword">function</span> <a class="declared" href="/entity?key=symbol%3Ab.ts%23f">f</a>`,
		`<a href="/source?path=a.ts#L1">./a</a>`,
	} {
		kbtest.Equal(t, "the page has "+want, strings.Contains(page, want), true)
	}
	status, page := fetch(t, "GET", server.URL+"/entity?key=run", "")
	kbtest.Equal(
		t,
		"a choice",
		status == http.StatusOK && strings.Contains(page, "Which one?") && !strings.Contains(page, "ask again"),
		true,
	)
	_, page = fetch(t, "GET", server.URL+"/source?path=a.ts", "")
	kbtest.Equal(t, "a credential is masked", strings.Contains(page, "****") && !strings.Contains(page, "zqxj"), true)
}
