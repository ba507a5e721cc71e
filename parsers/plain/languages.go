package plain

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
)

// syntax is how a family of languages writes comments and strings.
type syntax struct {
	line        []string
	open, close string
	// apostrophes says that single quotes delimit strings in this language, and not characters or lifetimes.
	apostrophes bool
	// script says that files of this kind often just set variables.
	script bool
}

type language struct {
	syntax
	name string
}

// languages holds them by extension, or by a whole name.
var languages = func() map[string]language {
	all := map[string]language{}
	for _, family := range []struct {
		syntax
		members string
	}{
		{syntax: syntax{line: []string{"//"}, open: "/*", close: "*/"}, members: `kotlin=.kt,.kts scala=.scala c=.c,.h c++=.cc,.cpp,.cxx,.hh,.hpp,.hxx,.ino
			swift=.swift objective-c=.m,.mm zig=.zig d=.d cuda=.cu,.cuh solidity=.sol verilog=.v,.sv shader=.glsl,.hlsl,.wgsl
			protobuf=.proto thrift=.thrift prisma=.prisma f#=.fs,.fsx gleam=.gleam`},
		{syntax: syntax{line: []string{"//"}, open: "/*", close: "*/", apostrophes: true}, members: `dart=.dart groovy=.groovy,.gradle,Jenkinsfile php=.php scss=.scss less=.less`},
		{syntax: syntax{open: "/*", close: "*/", apostrophes: true}, members: `css=.css`},
		{syntax: syntax{line: []string{"#"}, apostrophes: true}, members: `ruby=.rb,.rake,Rakefile,Gemfile perl=.pl,.pm r=.r elixir=.ex,.exs crystal=.cr cython=.pyx starlark=.bzl`},
		{syntax: syntax{line: []string{"#"}}, members: `julia=.jl nim=.nim tcl=.tcl make=Makefile,.mk cmake=.cmake,CMakeLists.txt nix=.nix graphql=.graphql,.gql
			gherkin=.feature docker=Dockerfile awk=.awk`},
		{syntax: syntax{line: []string{"#"}, apostrophes: true, script: true}, members: `shell=.sh,.bash,.zsh,.fish,.bats powershell=.ps1,.psm1`},
		{syntax: syntax{line: []string{"--"}, open: "/*", close: "*/", apostrophes: true, script: true}, members: `sql=.sql`},
		{syntax: syntax{line: []string{"--"}, open: "--[[", close: "]]", apostrophes: true}, members: `lua=.lua`},
		{syntax: syntax{line: []string{"--"}, open: "{-", close: "-}"}, members: `haskell=.hs elm=.elm purescript=.purs ada=.adb,.ads vhdl=.vhd,.vhdl`},
		{syntax: syntax{line: []string{";"}}, members: `clojure=.clj,.cljs,.cljc lisp=.lisp,.el scheme=.scm,.rkt assembly=.asm,.s`},
		{syntax: syntax{line: []string{"%"}}, members: `erlang=.erl,.hrl`},
		{syntax: syntax{line: []string{"!"}, apostrophes: true}, members: `fortran=.f90,.f95`},
		{syntax: syntax{line: []string{"'"}}, members: `basic=.vb plantuml=.puml`},
		{syntax: syntax{open: "(*", close: "*)"}, members: `ocaml=.ml,.mli pascal=.pas`},
		{syntax: syntax{open: "<!--", close: "-->"}, members: `html=.html,.htm,.gohtml`},
	} {
		for member := range strings.FieldsSeq(family.members) {
			name, endings, _ := strings.Cut(member, "=")
			for ending := range strings.SplitSeq(endings, ",") {
				all[ending] = language{syntax: family.syntax, name: name}
			}
		}
	}
	return all
}()

func languageOf(file string) (language, bool) {
	l, ok := languages[path.Base(file)]
	if !ok {
		l, ok = languages[strings.ToLower(path.Ext(file))]
	}
	if inner, isTemplate := cutTemplateExtension(file); isTemplate { // page.html.j2 is markup, and config.yml.j2 is data
		l = languages[".html"]
		ok = inner == "" || inner == ".html"
	}
	return l, ok
}

func cutTemplateExtension(file string) (inner string, isTemplate bool) {
	switch outer := path.Ext(file); outer {
	case ".jinja", ".jinja2", ".j2", ".tmpl":
		inner = path.Ext(strings.TrimSuffix(file, outer))
		return inner, !secretive().MatchString(path.Base(file))
	}
	return "", false
}

// IsMarkup reports whether a file is HTML, or a template of it.
func IsMarkup(file string) bool {
	l, ok := languageOf(file)
	return ok && l.name == "html"
}

// scan finds comments and single-line strings.
// A multi-line string is read as code, so at worst a comment is found in it.
func (s syntax) scan(text string) (comments, literals []parsers.Span) {
	until := func(from int, mark string) int {
		if i := strings.Index(text[from:], mark); i >= 0 {
			return from + i
		}
		return len(text)
	}
	for i, unclosed := 0, 0; i < len(text); i++ {
		rest, c := text[i:], text[i]
		switch {
		case s.open != "" && strings.HasPrefix(rest, s.open):
			end := min(until(i+len(s.open), s.close)+len(s.close), len(text))
			comments = append(comments, parsers.Span{Start: i, End: end})
			i = end - 1
		case s.beginsLineComment(text, i):
			end := until(i, "\n")
			comments = append(comments, parsers.Span{Start: i, End: end})
			i = end
		case c == '\\' || strings.HasPrefix(rest, `'"'`):
			i++
		case (c == '"' || c == '\'' && s.apostrophes) && i >= unclosed:
			end := i + 1
			for ; end < len(text) && text[end] != c && text[end] != '\n'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			if end < len(text) && text[end] == c {
				literals = append(literals, parsers.Span{Start: i, End: end + 1})
				i = end
			} else {
				unclosed = end
			}
		}
	}
	return comments, literals
}

func (s syntax) beginsLineComment(text string, at int) bool {
	for _, mark := range s.line {
		// Neither "$#" in a shell nor "https://" in a style sheet begins a comment.
		if text[at] == mark[0] && strings.HasPrefix(text[at:], mark) &&
			(at == 0 || text[at-1] != ':' && (mark != "#" || text[at-1] <= ' ')) {
			return true
		}
	}
	return false
}

func (parser) Comment(file, words string) string {
	l, _ := languageOf(file)
	if len(l.line) > 0 {
		return l.line[0] + " " + words
	}
	return l.open + " " + words + " " + l.close
}
