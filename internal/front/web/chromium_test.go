//go:build unix

package web_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/front/web"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestInChromium(t *testing.T) {
	b := startBrowser(t)
	_, server := shop(t)
	sound := func() {
		t.Helper()
		kbtest.Equal(
			t,
			"elements made of the workspace's text",
			b.value(`document.querySelectorAll('img, script').length`),
			any(0.0),
		)
		kbtest.Equal(t, "fits the window", b.value(`document.documentElement.scrollWidth <= innerWidth`), any(true))
		kbtest.Equal(t, "has its style", b.value(`getComputedStyle(document.querySelector('header')).display`), any("flex"))
	}

	b.send("Page.navigate", fmt.Sprintf(`{"url":%q}`, server.URL+"/?token="+token))
	b.await(`document.title.startsWith('Overview')`)
	sound()
	b.click("input", "")
	b.send("Input.insertText", `{"text":"tax"}`)
	b.press("Enter")
	b.await(`location.search == '?q=tax'`)
	sound()

	b.follow("tax")
	b.await(`location.pathname == '/entity'`)
	sound()
	kbtest.Equal(t, "the summary", b.value(`document.querySelector('.lead').textContent`), any("Adds "+markup+" tax."))
	kbtest.Equal(
		t,
		"stays short with thousands of users",
		b.value(`document.body.scrollHeight < 3 * innerHeight`),
		any(true),
	)
	b.follow("Users")
	b.await(`location.pathname == '/users'`)
	b.follow("Uses")
	b.await(`location.pathname == '/uses'`)

	b.follow("Picture")
	b.await(`location.pathname == '/graph'`)
	sound()
	b.click("svg a", "round")
	b.await(`document.title.startsWith('round')`)

	for _, page := range []string{"Changes", "Packages", "Routes", "Tables", "Coverage", "Health"} {
		b.follow(page)
		b.await(fmt.Sprintf(`document.title.startsWith(%q)`, page))
		sound()
	}
	kbtest.Equal(t, "complaints of the browser", b.complaints, nil)
	if len(b.requested) < 9 {
		t.Errorf("only these requests were seen: %q", b.requested)
	}
	for _, address := range b.requested {
		if !strings.HasPrefix(address, server.URL+"/") && !strings.HasPrefix(address, "data:") {
			t.Errorf("the page loaded %s", address)
		}
	}
}

// markedLine is true if the line that the address names has some text, is in view, and stands out.
func markedLine(text string) string {
	return fmt.Sprintf(`(line => line != null && line.textContent.includes(%q) &&
		line.getBoundingClientRect().top >= 0 && line.getBoundingClientRect().bottom <= innerHeight &&
		getComputedStyle(line).backgroundColor != getComputedStyle(line.parentNode).backgroundColor
	)(document.querySelector(':target'))`, text)
}

func TestAPersonFollowsAUserToItsLineAndOnToTheDeclaration(t *testing.T) {
	b := startBrowser(t)
	_, server := shop(t)
	b.open(server.URL + "/entity?key=tax")
	b.click(".tabs a", "References")
	rows := func(text string) string {
		return fmt.Sprintf(`document.querySelector('.pager span')?.textContent.startsWith(%q)`, text)
	}
	b.await(rows("1–50 "))
	b.click(".pager a", "41")
	b.await(rows("2001–2004 "))
	b.click(".pager a", "Previous")
	b.await(rows("1951–2000 "))
	b.click(".pager a", "Next")
	b.await(rows("2001–2004 "))
	b.click("a.site", "caller1999")
	b.await(markedLine("return tax(1999)"))
	b.click(":target .code a:not(.declared)", "tax")
	b.await(markedLine("export function tax"))
}

func TestAPersonReachesADeletedFunction(t *testing.T) {
	b := startBrowser(t)
	_, server := shop(t)
	const showsItsUser = `document.querySelector('h1').textContent.includes('deleted') &&
		document.querySelector('.lines')?.textContent.includes('export const half')`
	b.open(server.URL + "/?")
	b.click(".chips a", "core/")
	b.await(`document.title.startsWith('core')`)
	b.click(".files a", "old.ts")
	b.await(`location.pathname == '/source'`)
	b.click(".tabs a", "History")
	b.await(`location.pathname == '/history'`)
	b.click("td a", "rebate")
	b.await(showsItsUser)

	b.open(server.URL + "/search?q=rebate")
	b.click(".matches a", "rebate")
	b.await(showsItsUser)
}

func TestLongFilesAndManyPackagesStayLegible(t *testing.T) {
	b := startBrowser(t)
	w := kbtest.New(t,
		"long.ts", "export function long() {\n"+strings.Repeat("  // one more\n", 2998)+"} // the end\n",
		"wide.md", "# Wide\n\n"+strings.Repeat("Words that go on. ", 100)+"\n",
	)
	for n := range 20 {
		manifest := fmt.Sprintf(`{"name": "@shop/package-%d", "dependencies": {"@shop/package-%d": "*"}}`, n, n/2)
		w.Write(fmt.Sprintf("packages/p%d/package.json", n), manifest)
	}
	w.Sync()
	server := httptest.NewServer(web.Handler(w.Tools, token))
	t.Cleanup(server.Close)

	b.open(server.URL + "/entity?key=long")
	b.click("a", "Read on")
	b.await(markedLine("one more"))
	b.click("#L3000 .number", "")
	b.await(markedLine("} // the end"))

	b.resize(390)
	b.open(server.URL + "/?")
	b.value(`scrollTo(0, 300)`)
	b.value(`[...document.querySelectorAll('td a')].at(-1).click()`)
	b.await(`location.pathname != '/'`)
	b.value(`history.back()`)
	b.await(`location.pathname == '/' && scrollY == 300`)

	const smallestText = `Math.min(...[...document.querySelectorAll('svg text')].map(
		text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))`
	const overflowing = `[...document.querySelectorAll('svg g')].filter(
		box => [...box.querySelectorAll('text')].some(text => text.getBBox().width + 10 > box.firstChild.getBBox().width)).length`
	for _, width := range []int{390, 1280} {
		b.resize(width)
		for page, boxes := range map[string]float64{"/packages?": 20, "/graph?key=pkg:@shop/package-3": 4} {
			b.open(server.URL + page)
			kbtest.Equal(t, "boxes", b.value(`document.querySelectorAll('svg rect').length`), any(boxes))
			kbtest.Equal(t, fmt.Sprint("the smallest text at ", width), b.value(smallestText), any(11.0))
			kbtest.Equal(t, "texts outside their boxes", b.value(overflowing), any(0.0))
		}
		for _, page := range []string{"/?", "/packages?", "/source?path=wide.md", "/entity?key=long", "/health?"} {
			b.open(server.URL + page)
			kbtest.Equal(t, page+" fits", b.value(`document.documentElement.scrollWidth <= innerWidth`), any(true))
		}
		b.open(server.URL + "/source?path=wide.md")
		kbtest.Equal(
			t,
			"prose wraps",
			b.value(`(l => l.scrollWidth <= l.clientWidth)(document.querySelector('.listing'))`),
			any(true),
		)
	}
}
