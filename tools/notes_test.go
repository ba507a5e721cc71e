package tools_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

const delivery = "# Shop\n\n## Delivery\n\nParcels leave on weekdays, and arrive within three days in all of the country.\n"

func addNote(w *kbtest.Workspace, target, body string) (id, file string) {
	w.T.Helper()
	reply := must(w, "note_add", args{"target": target, "body": body})
	return reply.Get("annotation").Text("id"), reply.Text("storedIn")
}

func TestANoteKeepsItsOrderAndWhatItDoesNotKnow(t *testing.T) {
	w := atAutonomy(t, 0, "a.md", delivery)
	id, file := addNote(w, "a.md#delivery", "<b>Which</b> days?")
	kbtest.Equal(t, "version", uuid.MustParse(id).Version(), 7)
	kbtest.Equal(t, "file", file, ".planote/annotations/"+id+".json")
	stored := strings.NewReplacer("{\n  \"schemaVersion\"", "{\n  \"votes\": 12345678901234567890,\n  \"schemaVersion\"", `"kind"`, `"colour": {"r": 1}, "kind"`).
		Replace(contents(t, w.Root)[file])
	w.Write(file, stored)
	expect(
		w,
		"note_list",
		`{}`,
		"notes[0] * body=<b>Which</b> days? kind=section on=Delivery matchState=ok file=a.md line=3",
	)
	kbtest.Equal(t, "after reading", contents(t, w.Root)[file], stored)

	trashed := must(w, "note_delete", args{"id": id}).Text("storedIn")
	kbtest.Equal(t, "trash", trashed, ".planote/trash/annotations/"+id+".json")
	refused(w, "note_update", args{"id": id, "body": "b"}, "restore it first")
	must(w, "note_restore", args{"id": id[30:]})
	must(w, "note_update", args{"id": id, "status": "resolved"})
	all := contents(t, w.Root)
	kbtest.Equal(t, "files", len(all), 2)
	var order []string
	for _, m := range regexp.MustCompile(`(?m)^  "(\w+)"`).FindAllStringSubmatch(all[file], -1) {
		order = append(order, m[1])
	}
	kbtest.Equal(
		t,
		"order",
		strings.Join(order, " "),
		"schemaVersion id createdAt updatedAt status body anchor deleted votes",
	)
	if !strings.Contains(all[file], "12345678901234567890") || !strings.Contains(all[file], `"colour"`) {
		t.Errorf("an unknown field is lost:\n%s", all[file])
	}
}

func TestANoteThatCannotBeReadIsReportedAndLeftAlone(t *testing.T) {
	w := atAutonomy(t, 0, "a.md", delivery)
	addNote(w, "a.md", "Sound")
	id, file := addNote(w, "a.md", "Spoilt")
	sound := contents(t, w.Root)[file]
	for _, c := range [][2]string{
		{sound[:len(sound)/2], "malformed (line"}, {"", "malformed"}, {"[]", "malformed"},
		{strings.Replace(sound, `"schemaVersion": 1`, `"schemaVersion": 2`, 1), "schemaVersion 2"},
		{strings.Replace(sound, `"schemaVersion": 1,`, ``, 1), "no schemaVersion"},
		{strings.Replace(sound, `"Spoilt"`, `7`, 1), `"body" cannot be`},
		{strings.Replace(sound, `"open"`, `"done"`, 1), "its status"},
	} {
		w.Write(file, c[0])
		refused(w, "note_update", args{"id": id, "status": "resolved"}, c[1])
		refused(w, "note_delete", args{"id": id}, c[1])
		refused(w, "review_start", args{"title": "t"}, c[1])
		expect(w, "note_list", `{}`, "totalNotes 1\nproblems[0] "+file)
		expect(w, "describe", `{"entityKey":"a.md"}`, "totalNotes 1\nunreadableNotes 1")
	}
}

func TestANoteOnAnEntityFollowsItAndNoNamesake(t *testing.T) {
	const tax = "export function tax(n: number) { return n * 0.2 }\n"
	w := atAutonomy(
		t,
		0,
		"a.ts",
		tax,
		"b.ts",
		"export function tax() { return 0 }\n",
		"a.test.ts",
		"it('works', () => { one() })\nit('works', () => { two() })\n",
	)
	addNote(w, "symbol:a.ts#tax", "function")
	addNote(w, "test:a.test.ts#works~2", "test")
	step := func(expectations string, files ...string) {
		t.Helper()
		w.Write(files...)
		w.Sync()
		expect(w, "note_list", `{}`, expectations)
	}
	step(
		"* body=function * matchState=ok file=a.ts line=2",
		"a.ts",
		"\nexport function tax(n: number) { return n * 0.3 }\n",
	)
	step("* body=function * on=symbol:c.ts#tax matchState=ok file=c.ts", "a.ts", "export {}", "c.ts", tax)
	step("* body=function * matchState=needs_attention candidates=[{file=b.ts line=1}] wasIn=a.ts", "c.ts", "export {}")
	step(
		"* body=test * on=test:a.test.ts#works~3 matchState=ok file=a.test.ts line=3",
		"a.test.ts",
		"it('works', () => { zero() })\nit('works', () => { one() })\nit('works', () => { two() })\n",
	)
	step(
		"* body=test * matchState=ambiguous",
		"a.test.ts",
		"it('works', () => { zero() })\nit('works', () => { one() })\n",
	)
}

func TestANoteDoesNotPassToWhatTakesItsName(t *testing.T) {
	w := atAutonomy(
		t,
		0,
		"a.ts",
		"export function parse(s) { return JSON.parse(s) }\n",
		"a.md",
		delivery,
		"b.md",
		"# Other\n\nNothing alike.\n",
	)
	addNote(w, "parse", "function")
	addNote(w, "a.md", "document")
	w.Write(
		"a.ts",
		"export function parseJson(s) { return JSON.parse(s) }\nexport function parse(p) { return Number(p) }\n",
		"copy.md",
		delivery,
		"a.md",
		delivery+"More.\n",
	)
	w.Sync()
	expect(w, "note_list", `{}`, "* body=function * matchState=ambiguous\n* body=document * matchState=ok file=a.md")
	w.Move("b.md", "a.md")
	w.Sync()
	expect(w, "note_list", `{}`, "* body=document * matchState=ambiguous")
}

func TestNotesFollowARenamedFileWithoutTheDatabase(t *testing.T) {
	w := atAutonomy(
		t,
		0,
		"a.md",
		"# A\r\n",
		"a.ts",
		"export const a = 1 + 2\n",
		"twin.md",
		"# Twin\n",
		"other.md",
		"# Twin\n",
	)
	for _, file := range []string{"a.md", "a.ts", "twin.md"} {
		addNote(w, file, file)
	}
	must(w, "note_add", args{"target": "a.ts", "quote": "1 + 2", "body": "quote"})
	var files []string
	for path, content := range contents(t, w.Root) {
		if path != "twin.md" {
			files = append(files, regexp.MustCompile(`^a\.`).ReplaceAllString(path, "b."), content)
		}
	}
	expect(
		atAutonomy(t, 0, files...),
		"note_list",
		`{}`,
		"3x * matchState=ok file=b.*\n* body=twin.md * matchState=not_found",
	)
}

func TestANoteFollowsASplitAndAMove(t *testing.T) {
	w := atAutonomy(t, 2, "a.md", delivery)
	addNote(w, "a.md#delivery", "section")
	must(w, "note_add", args{"target": "a.md", "quote": "within three days", "body": "quote"})
	w.Move("a.md", "docs/b.md")
	w.Sync()
	expect(w, "note_list", `{}`, "2x * matchState=ok file=docs/b.md")
	must(w, "doc_split", args{"path": "docs/b.md", "at": []string{"delivery"}})
	expect(w, "note_list", `{}`, "2x * matchState=ok file=docs/b-delivery.md")
}

func TestABundleHasItsChecksumsAndAPatchApplies(t *testing.T) {
	w := atAutonomy(t, 0, "a.md", delivery, "gone.md", "# Gone", "dos.md", "# Dos\r\n\r\nOne.\r\n")
	addNote(w, "a.md#delivery", "```\n# Not a heading")
	must(w, "review_start", args{"title": "t"})
	bundle := must(w, "review_bundle", args{})
	base, files := contents(t, w.Root), bundle.Texts("files")
	for i, form := range []string{"prompt", "json"} {
		sum := workfile.Hash([]byte(base[files[i]]))
		kbtest.Equal(t, form, bundle.Get("checksums").Text(form) == sum && strings.Contains(base[files[2]], sum), true)
	}
	kbtest.Equal(t, "fenced", strings.Contains(bundle.Text("prompt"), "````\n```\n# Not a heading\n````"), true)

	w.Remove("gone.md")
	w.Write("a.md", delivery+"\nAn example.\n", "dos.md", "# Dos\r\n\r\nTwo.", "new page.md", "# New\n")
	revision := must(w, "review_revision", args{})
	kbtest.Equal(t, "files", revision.Int("totalFiles"), 4)
	kbtest.Equal(t, "confidence", revision.List("suggestions")[0].Text("confidence"), "high")
	git(t, w.Root, "apply", "--reverse", "--whitespace=nowarn", revision.Text("patchFile"))
	for _, file := range []string{"a.md", "gone.md", "dos.md", "new page.md"} {
		kbtest.Equal(t, file, contents(t, w.Root)[file], base[file])
	}
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	command := exec.Command(
		"git",
		append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...)
	command.Dir, command.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func TestNotesOfTwoBranchesMerge(t *testing.T) {
	w := atAutonomy(t, 0, "a.md", delivery)
	commit := func() { git(t, w.Root, "add", "."); git(t, w.Root, "commit", "-m", "work") }
	git(t, w.Root, "init", "-b", "main")
	cycle := must(w, "review_start", args{"title": "t"}).Get("cycle").Text("id")
	commit()
	for _, branch := range []string{"one", "two"} {
		git(t, w.Root, "switch", "-c", branch, "main")
		addNote(w, "a.md#delivery", branch)
		commit()
	}
	git(t, w.Root, "merge", "one", "-m", "merge")
	expect(w, "review_show", `{"cycleId":"`+cycle+`"}`, "totalNotes 2\n2x * matchState=ok")
}

func TestANoteOnARuleFollowsItsTextThroughRenumbering(t *testing.T) {
	rules := func(verbs ...string) (file string) {
		for i, verb := range verbs {
			file += fmt.Sprintf("%d. **FR-00%[1]d**: The system MUST let users %s accounts.\n", i+1, verb)
		}
		return file
	}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 1))
		verbs := []string{"create", "delete", "merge", "export"}
		w := atAutonomy(t, 0, "a.spec.md", rules(verbs...))
		for i, verb := range verbs {
			addNote(w, fmt.Sprint("FR-00", i+1), verb)
		}
		for len(verbs) > 1 {
			gone := random.IntN(len(verbs))
			verbs = slices.Delete(verbs, gone, gone+1)
			w.Write("a.spec.md", rules(verbs...))
			w.Sync()
			for _, n := range must(w, "note_list", args{}).List("notes") {
				kbtest.Equal(t, "the line of "+n.Text("body"), n.Int("line"), slices.Index(verbs, n.Text("body"))+1)
			}
		}
	}
}

func TestANoteOnALineKeepsThatLine(t *testing.T) {
	const code = "export function total() {\n  const net = 1\n  return net * 1.19\n}\n"
	w := atAutonomy(t, 0, "a.ts", code)
	addNote(w, "a.ts:3", "Which rate?")
	w.Write("a.ts", "// Totals.\n"+code)
	w.Sync()
	expect(w, "note_list", `{}`, "notes[0] * on=return net * 1.19 matchState=ok file=a.ts line=4 endLine=4")
	expect(w, "describe", `{"entityKey": "total"}`, "totalNotes 1")
}

func TestCodeThatIsNotedDuringACycleIsInItsRevision(t *testing.T) {
	w := atAutonomy(t, 0, "a.md", delivery, "a.ts", "export const a = 1\n", "b.ts", "export const b = 1\n")
	_, file := addNote(w, "b.ts:1", "From another branch")
	merged := contents(t, w.Root)[file]
	w.Remove(file)
	must(w, "review_start", args{"title": "Sizes"})
	addNote(w, "a.ts:1", "Too small")
	w.Write(file, merged, "a.ts", "export const a = 2\n", "b.ts", "export const b = 2\n")
	w.Sync()
	expect(w, "review_revision", `{}`, "files[0] *a.ts\ntotalFiles 1\nsuggestions[0] * confidence=high\nnotInBase[0] b.ts")
}
