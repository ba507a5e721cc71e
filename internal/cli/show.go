package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/answers"
)

func showSearch(p *printer, reply answers.Object) {
	for _, m := range reply.List("matches") {
		e := m.Get("entity")
		if n := m.Int("openNotes"); n > 0 {
			e["type"] = e.Text("type") + ", " + count(n, "open note")
		}
		p.entities([]answers.Object{e}, "type", "summary")
	}
	showOpenNotes(p, reply)
	if unseen := reply.Get("notIndexed"); unseen != nil {
		p.note("No match. %d files are skipped and %d failed; status lists them.", unseen.Int("skipped"), unseen.Int("failed"))
	}
	if near := reply.Texts("didYouMean"); len(near) > 0 {
		p.note("Did you mean %s?", strings.Join(near, ", "))
	}
}

func showDescription(p *printer, reply answers.Object) {
	e := reply.Get("entity")
	if kind := cmp.Or(e.Get("meta").Text("kind"), e.Text("type")); e.Text("file") == "" {
		p.line("%s  %s", e.Text("key"), kind)
	} else {
		p.row(p.place(e), e.Text("key"), kind)
	}
	if e.Is("isDeleted") {
		p.line("It has been deleted.")
	}
	if len(reply.List("facts")) == 0 {
		p.line("%s", e.Text("summary"))
	}
	for _, f := range reply.List("facts") {
		for line := range strings.SplitSeq(f.Text("payloadText"), "\n") {
			p.line("%s", line)
		}
	}
	if counts := reply.Get("relationSummary"); reply.Int("files") == 0 {
		p.line("%d relations lead to it, and %d from it.", counts.Int("incoming"), counts.Int("outgoing"))
	}
	var folders, entries, used []answers.Object
	for _, f := range reply.List("folders") {
		folders = append(folders, answers.Object{"file": f.Text("path"), "key": count(f.Int("files"), "file")})
	}
	for _, file := range reply.Texts("entryPoints") {
		entries = append(entries, answers.Object{"file": file})
	}
	for _, o := range reply.List("mostUsed") {
		o["summary"], used = count(o.Int("users"), "use"), append(used, o)
	}
	for _, s := range []struct {
		title, total string
		list         []answers.Object
	}{
		{"Folders", "totalFolders", folders}, {"Packages", "totalPackages", reply.List("packages")}, {"Entry points", "totalEntryPoints", entries},
		{"Most used", "", used}, {"Specs", "totalSpecs", reply.List("specs")}, {"Contains", "totalChildren", reply.List("children")},
	} {
		if total := reply.Int(s.total); total > len(s.list) {
			s.title += fmt.Sprintf(" (%d of %d)", len(s.list), total)
		}
		p.section(s.title, s.list, "summary")
	}
	showOpenNotes(p, reply)
}

func notePossible(p *printer, reply answers.Object) {
	if n := reply.Int("possible"); n > 0 && reply["possibleSites"] == nil {
		p.note("Also %s of this name on a receiver of unknown type; users --possible lists them.", count(n, "call"))
	}
}

func showUsers(p *printer, reply answers.Object) {
	p.entities(reply.List("relations"), "via")
	if p.entities(reply.List("possibleSites")); reply.Int("totalRelations") == 0 && reply["possibleSites"] == nil {
		p.note("Nothing uses %s.", reply.Get("entity").Text("key"))
	}
	notePossible(p, reply)
}

func showImpact(p *printer, reply answers.Object) {
	affected := reply.List("affected")
	for _, o := range affected {
		path := o.Texts("path")
		o["how"] = fmt.Sprintf("%d  %s %s", o.Int("distance"), o.Text("via"), answers.Name(path[len(path)-2]))
	}
	p.entities(affected, "how")
	p.section("Rules", reply.List("rules"), "summary")
	more := ""
	if reply.Is("moreBeyondDepth") {
		more = ", and more beyond this depth"
	}
	p.note("%d affected in %s%s.", reply.Int("totalAffected"), count(reply.Int("totalFiles"), "file"), more)
	notePossible(p, reply)
}

func showCoverage(p *printer, reply answers.Object) {
	links := func(key, role string, list []answers.Object) {
		for _, link := range list {
			if link.Text("targetKey") == key || link.Text("ruleKey") == key {
				link["role"] = role + " (" + link.Text("via") + ")"
				p.entities([]answers.Object{link}, "role")
			}
		}
	}
	whole := reply.Get("spec")
	if whole.Text("type") == "spec" {
		p.entities([]answers.Object{whole}, "summary")
		links(whole.Text("key"), "implements it", reply.List("implementations"))
		links(whole.Text("key"), "tests it", reply.List("tests"))
	}
	for i, rule := range reply.List("rules") {
		var gap answers.Object
		for _, g := range reply.List("gaps") {
			if g.Text("entityKey") == rule.Text("key") {
				gap = g
			}
		}
		if i > 0 || whole.Text("type") == "spec" {
			p.line("")
		}
		p.line("%s  %s  %s", answers.Name(rule.Text("key")), strings.ReplaceAll(rule.Text("status"), "_", " "), p.place(rule))
		p.line("%s", rule.Text("summary")+gap.Text("summary"))
		links(rule.Text("key"), "implements it", reply.List("implementations"))
		links(rule.Text("key"), "tests it", reply.List("tests"))
		for _, s := range gap.List("suggestions") {
			p.row(p.place(s), answers.Name(s.Text("entityKey")), "a guess; if it is right, add "+gap.Text("tag"))
		}
	}
}

func showContext(p *printer, reply answers.Object) {
	for i, target := range reply.List("targets") {
		if i > 0 {
			p.line("")
		}
		p.entities([]answers.Object{target})
		p.lines(target.Text("source"))
		if lines := target.Text("omittedLines"); lines != "" {
			p.line("(lines %s did not fit)", lines)
		}
	}
	omitted := reply.Get("omitted")
	for _, s := range [][3]string{{"Uses", "uses", "signature"}, {"Users", "users", ""}, {"Tests", "tests", ""}, {"Rules", "rules", "summary"}} {
		if n := omitted.Int(s[1]); n > 0 {
			s[0] += fmt.Sprintf(" (%d more)", n)
		}
		p.section(s[0], reply.List(s[1]), s[2])
	}
	showOpenNotes(p, reply)
	for _, target := range omitted.List("targets") {
		p.note("Left out %s: %s", target.Text("key"), target.Text("reason"))
	}
	notePossible(p, reply)
}

func showChanges(p *printer, reply answers.Object) {
	changes := reply.List("changes")
	for _, c := range changes {
		if at, err := time.Parse(time.RFC3339, c.Text("at")); err == nil {
			c["at"] = at.Local().Format(time.DateTime)
		}
	}
	if p.entities(changes, "action", "at", "renamedTo"); len(changes) == 0 {
		p.note("No change.")
	}
}

func showStatus(p *printer, reply answers.Object) {
	if path := reply.Get("path"); path != nil {
		p.row(p.place(path), path.Text("status"), path.Text("reason"))
		return
	}
	counts, files := reply.Get("counts"), reply.Get("files")
	for _, w := range reply.List("workspaces") {
		p.row("Workspace", w.Text("root"))
	}
	p.row("Database", reply.Get("db").Text("path"))
	p.row("Files", fmt.Sprintf("%d indexed, %d partial, %d failed, %d skipped (%d of a kind that no parser reads)",
		files.Int("indexed"), files.Int("partial"), files.Int("failed"), files.Int("skipped"), files.Int("noParser")))
	p.row("Graph", fmt.Sprintf("%d entities, %d relations, %d unresolved references, %d possible calls",
		counts.Int("entities"), counts.Int("relations"), counts.Int("unresolved"), counts.Int("possible")))
	if vectors := reply.Get("vectors"); vectors != nil {
		p.row("Vectors", fmt.Sprintf("%d of %d, by %s %s", vectors.Int("embedded"), vectors.Int("total"), vectors.Text("model"), vectors.Text("error")))
	}
	if failure := reply.Get("sync").Get("lastFailure"); failure != nil && !failure.Is("recovered") {
		p.row("Failure", failure.Text("error"))
	}
	for i, f := range files.List("problems") {
		if i == 0 {
			p.line("")
		}
		p.row(p.place(f), f.Text("status"), f.Text("reason"))
	}
}
