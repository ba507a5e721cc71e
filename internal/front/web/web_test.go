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
		"shop.spec.md",
		"# Shop\n\n- **REQ-1**: Tax is `"+markup+"` added.\n- **REQ-2**: Prices are rounded. [Gone](gone.md)\n",
	)
	w.Sync()
	ask := func(tool string, args tools.Args) {
		kbtest.Equal(t, tool, tools.Call(t.Context(), w.Tools, tool, args).Message(), "")
	}
	w.Write("notes.md", "# Notes\n\nOld line.\n")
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
	for _, want := range []string{"0, and 1 possible, and 1 in text", "Old.groovy:1", "int n = send();", "a.hbs:1", "&lt;img"} {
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
			alike := strings.Contains(to.RawQuery, "%23caller") && !strings.Contains(to.RawQuery, "0000") || len(to.Query()) > 1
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
	has("/entity?key=tax", 200, "1–25 of 2001", "REQ-1", "core/tax.test.ts", "created", "return round(n)")
	has("/entity?key=tax&users=2000", 200, "2001–2001 of 2001")
	has("/entity?key=tax&users=9000", 200, "The list has only 2001")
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
