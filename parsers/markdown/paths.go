package markdown

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
)

// elsewhere matches a destination that is no path in the workspace: a URL, or a template's placeholder.
var elsewhere = text.Pattern(`^(?:[a-zA-Z][a-zA-Z0-9+.-]*:|//|www\.)|[{}<>$]`)

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return kb.NormalPath(plain)
	}
	return kb.NormalPath(s)
}

// destination returns the entity that a link leads to, or why the link is broken. It
// returns neither for a link that cannot be judged, or that leads to a file with no entity.
func (l *linker) destination(written string) (key, reason string) {
	if elsewhere().MatchString(written) {
		return "", ""
	}
	written, anchor, _ := strings.Cut(written, "#")
	written, _, _ = strings.Cut(written, "?")
	file := l.path
	if written != "" {
		rest, fromRoot := strings.CutPrefix(unescape(written), "/")
		file = relpath.Join(path.Dir(l.path), rest)
		if fromRoot {
			file = relpath.Join(".", rest)
		}
		found := l.page(file)
		switch {
		case relpath.Outside(file), found == "" && fromRoot && !page.IsMarkdown(file): // most likely a route of a website
			return "", ""
		case found == "" && l.isOfSite() && (fromRoot || !page.IsMarkdown(file)): // its generator has other rules
			return "", ""
		case found == "":
			return "", "there is no file " + file
		}
		file = found
	}
	// A code host shows the README of a folder below its files.
	if readme := path.Join(file, "README.md"); anchor != "" && l.host.Exists(readme) {
		file = readme
	}
	key = l.entityOf(file)
	// In a file with no headings of its own, such as source code, the anchor may mean anything.
	anchor = strings.ToLower(unescape(anchor))
	if anchor == "" || anchor == "top" || anchor == "readme" || !strings.HasPrefix(key, "doc:") ||
		lineAnchor().MatchString(anchor) {
		return key, ""
	}
	if sections := wordlist.Read(l.host, file, anchorEntry+strings.TrimPrefix(anchor, "user-content-")); len(
		sections,
	) > 0 {
		return sections[0], ""
	}
	if l.host.Entry(file, openEntry) != nil {
		return key, ""
	}
	if l.isOfSite() {
		if sections := wordlist.Read(l.host, file, looseAnchorEntry+loosely(anchor)); len(sections) > 0 {
			return sections[0], ""
		}
	}
	return "", file + " has no heading or anchor #" + anchor
}

// includesMore matches what has a generator put more into a page: an include, a template, or an imported component.
var includesMore = text.Pattern(
	`\{%-?\s*(include|for)|\{\{[#<%] *\w|<!--\s*@include|--8<--|\{!.+!\}|(?m)^::: \w+\.|^import .* from `,
)

// mayIncludeMore tries the pattern only on the lines that have a part of it, since it is slow.
func mayIncludeMore(source string) bool {
	for _, sign := range []string{"{%", "{{", "<!--", "--8<--", "{!", "::: ", "import "} {
		for rest := source; ; {
			at := strings.Index(rest, sign)
			if at < 0 {
				break
			}
			start := strings.LastIndexByte(rest[:at], '\n') + 1
			line, after, _ := strings.Cut(rest[start:], "\n")
			if includesMore().MatchString(line) {
				return true
			}
			rest = after
		}
	}
	return false
}

var repeatNumber = text.Pattern(`[-_][0-9]$`)

// loosely leaves of an anchor what all generators agree on.
func loosely(anchor string) string {
	return strings.TrimLeft(strings.Join(text.Words(repeatNumber().ReplaceAllString(anchor, "")), ""), "0123456789")
}

// isOfSite reports whether a generator makes a site of the folder that this file is in.
func (l *linker) isOfSite() bool {
	return parsers.Memo(l.host, "site "+path.Dir(l.path), func() bool {
		for folder := path.Dir(l.path); ; folder = path.Dir(folder) {
			// A README beside the settings is read on the code host.
			isPage := folder != path.Dir(l.path) || folder != "."
			if isPage &&
				slices.ContainsFunc(
					frameworks.SiteSettings,
					func(name string) bool { return l.host.Exists(path.Join(folder, name)) },
				) {
				return true
			}
			if folder == "." {
				return false
			}
		}
	})
}

var lineAnchor = text.Pattern(`^l[0-9]+(-l[0-9]+)?$`)

// page returns the file or folder that a link's path means, as a code host or a static site would serve it, or "".
func (l *linker) page(file string) string {
	if relpath.Outside(file) {
		return ""
	}
	if l.host.Exists(file) {
		return file
	}
	base := strings.TrimSuffix(file, ".html")
	for _, candidate := range []string{base + ".md", base + ".mdx", path.Join(file, "README.md"), path.Join(file, "index.md")} {
		if l.host.Exists(candidate) {
			return candidate
		}
	}
	if file == "." || l.host.Present(file) {
		return file
	}
	return ""
}

// entityOf returns the key of the entity that stands for a file or a folder, or nothing.
func (l *linker) entityOf(file string) string {
	for _, key := range []string{kb.DocumentKey(file, ""), kb.ModuleKey(file)} {
		if l.host.HasEntity(key) {
			return key
		}
	}
	if path.Base(file) == "package.json" {
		file = path.Dir(file)
	}
	return packagejson.At(l.host, file)
}

// namedFile returns the key of the spec or decision that a file holds, or else of the file's own entity.
// The path is tried from the root, and then from this file's folder.
func (l *linker) namedFile(written string) (key, reason string) {
	link, isLink := strings.CutPrefix(written, linkPrefix)
	if !isLink {
		bare, _, _ := strings.Cut(written, "#")
		link = "/" + written
		if l.page(relpath.Join(".", bare)) == "" {
			link = written
			if l.page(relpath.Join(path.Dir(l.path), bare)) == "" {
				return "", "there is no file " + bare
			}
		}
	}
	key, reason = l.destination(link)
	file, _, ok := kb.SplitKey(key)
	if bare, _, _ := strings.Cut(link, "#"); !ok && reason == "" { // the parser of documents may be turned off
		file = relpath.Join(path.Dir(l.path), bare)
		if strings.HasPrefix(bare, "/") {
			file = relpath.Join(".", bare[1:])
		}
	}
	if reason == "" && !relpath.Outside(file) {
		if main := wordlist.Read(l.host, file, mainEntry); len(main) > 0 {
			return main[0], ""
		}
	}
	return key, reason
}

var (
	symbolName = text.Pattern(`^(?:new )?@?([\pL_$][\pL\pN_$]*)(?:[.#]([\pL_$][\pL\pN_$]*))?(?:\(\))?$`)
	lineSuffix = text.Pattern(`(:[0-9]+([-:][0-9]+)?|#L[0-9]+.*)$`)
	pathLike   = text.Pattern(`^[\pL\pN_.@][\pL\pN_.@/+\[\]-]*$`)
)

// codeSpan returns the one file, exported symbol or diagnostic that a code span names, or nothing.
func (l *linker) codeSpan(name string) string {
	if file := lineSuffix().ReplaceAllString(name, ""); strings.ContainsAny(file, "./") && pathLike().MatchString(file) {
		for _, dir := range []string{".", path.Dir(l.path)} {
			if candidate := relpath.Join(dir, file); !relpath.Outside(candidate) && l.entityOf(candidate) != "" &&
				candidate != "." {
				return l.entityOf(candidate)
			}
		}
		var matches []string
		for _, candidate := range l.host.Providers(fileIndex + path.Base(file)) {
			if strings.HasSuffix(candidate, "/"+file) {
				matches = append(matches, candidate)
			}
		}
		if len(matches) == 1 {
			return l.entityOf(matches[0])
		}
	}
	if mayBeCode(name) && len(l.host.Providers(codeIndex+name)) > 0 {
		return "diag:" + name
	}
	m := symbolName().FindStringSubmatch(name)
	if m == nil {
		return ""
	}
	files := l.host.Providers(symbolIndex + m[1])
	if len(files) != 1 {
		return ""
	}
	key := kb.SymbolKey(files[0], m[1])
	if m[2] != "" {
		key = kb.MemberKey(key, m[2])
	}
	if !l.host.HasEntity(key) {
		return ""
	}
	return key
}
