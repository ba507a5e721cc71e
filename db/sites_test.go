package db_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// clauses reads files whose lines are "call KEY" or "import KEY". Only a call gives a relation.
// It never asks whether a key is declared, so the writer alone must follow the targets.
type clauses struct{}

func (clauses) Name() string               { return "clauses" }
func (clauses) Priority() int              { return 0 }
func (clauses) CanHandle(path string) bool { return strings.HasSuffix(path, ".clauses") }

func (clauses) Extract(file *parsers.File, out *parsers.Output) error {
	out.Entities = append(out.Entities, &parsers.Entity{
		Key: kb.ModuleKey(file.Path), Type: kb.Module, Name: file.Path, Spans: []parsers.Span{{End: len(file.Text)}},
	})
	out.SetReferences("clauses", []byte(file.Text))
	return nil
}

func (clauses) Language() string { return "clauses" }

func (clauses) Link(path string, references []byte, _ parsers.Host, out *parsers.Links) error {
	for i, line := range strings.Split(strings.TrimSpace(string(references)), "\n") {
		words := strings.Fields(line)
		out.Edges = append(out.Edges, parsers.Edge{
			Src: kb.ModuleKey(path), Dst: words[1], Type: kb.DependsOn, Strength: kb.Implementation,
			Via: kb.Via(words[0]), Name: "tax", Line: i + 1, SiteOnly: words[0] == "import",
		})
	}
	return nil
}

const (
	taxKey   = "symbol:tax.py#tax"
	taxFile  = "def tax():\n    pass\n"
	taxSites = `SELECT file_path, line, src, via FROM v_site WHERE entity_key = '` + taxKey + `' ORDER BY 1, 2`
)

// withClauses makes a workspace from pairs of path and content, in which TAX stands for taxKey.
func withClauses(t *testing.T, files ...string) *kbtest.Workspace {
	for i := range files {
		files[i] = strings.ReplaceAll(files[i], "TAX", taxKey)
	}
	tree := kbtest.NewTree(t, files...)
	options := tree.Options()
	options.Parsers = options.Parsers.With([]parsers.Parser{clauses{}})
	options.Config.Parsers = append(options.Config.Parsers, "clauses")
	w := tree.Open(options)
	w.Sync()
	return w
}

func TestASiteIsNoRelation(t *testing.T) {
	w := withClauses(t, "tax.py", taxFile, "a.clauses", "import TAX\ncall TAX\ncall TAX", "b.clauses", "import TAX")
	kbtest.Equal(t, "users", w.SQL(`SELECT src, via FROM v_relation`), "module:a.clauses|call")
	const want = `a.clauses|1|module:a.clauses|import
a.clauses|2|module:a.clauses|call
a.clauses|3|module:a.clauses|call
b.clauses|1|module:b.clauses|import`
	kbtest.Equal(t, "the view", w.SQL(taxSites), want)
	w.Read(func(r *db.Reader) {
		tax, _ := r.Entity(taxKey)
		sites := r.Sites([]int64{tax.ID})
		var rows []string
		for _, s := range sites {
			rows = append(rows, fmt.Sprintf("%s|%d|%s|%s", s.File, s.Line, r.EntityByID(s.User).Key, s.Via))
		}
		kbtest.Equal(t, "the reader", strings.Join(rows, "\n"), want)
		kbtest.Equal(t, "lines of the call", r.Lines(sites[1].Relation), []int{2, 3})
	})
}

func TestASiteComesAndGoesWithItsTarget(t *testing.T) {
	w := withClauses(t, "a.clauses", "import TAX")
	for range 2 {
		kbtest.Equal(t, "without it", w.SQL(`SELECT count(*) FROM site UNION ALL SELECT count(*) FROM unresolved`), "0\n0")
		w.Write("tax.py", taxFile)
		w.Sync("tax.py")
		kbtest.Equal(t, "with it", w.SQL(taxSites), "a.clauses|1|module:a.clauses|import")
		w.RequireFresh()
		w.Remove("tax.py")
		w.Sync("tax.py")
		w.RequireFresh()
	}
}

func TestAPossibleUseIsASiteWithoutAnEntity(t *testing.T) {
	w := withClauses(t, "a.py", "def f(cart):\n    cart.total()\n    cart.total()\n")
	kbtest.Equal(t, "sites", w.SQL(`SELECT entity_key IS NULL, name, file_path, line, src, certain FROM v_site`),
		"1|total|a.py|2|symbol:a.py#f|0\n1|total|a.py|3|symbol:a.py#f|0")
}

func TestAMergedFileHasTheSitesOfEachWorkspace(t *testing.T) {
	one := withClauses(t, "tax.py", taxFile, "a.clauses", "import TAX")
	two := withClauses(t, "b.clauses", "call TAX\nimport TAX", "tax.py", taxFile)
	one.Run("merge", one.Path("all.sqlite"), one.Engine.DatabasePath(), two.Engine.DatabasePath())
	kbtest.Equal(t, "sites", kbtest.SQL(t, one.Path("all.sqlite"), taxSites), one.SQL(taxSites)+"\n"+two.SQL(taxSites))
}

func TestEvidenceKeepsTheNameAsWrittenWhenItsTargetChangesName(t *testing.T) {
	const evidence = `SELECT fact_key, payload_text, lines FROM relation_evidence JOIN fact ON id = fact_id`
	w := withClauses(t, "a.md", "# Prices\n\n## tax {#levy}\n", "a.clauses", "call doc:a.md#levy")
	kbtest.Equal(t, "stored names", w.SQL(`SELECT count(*), count(written) FROM relation`), "1|0")
	kbtest.Equal(t, "evidence", w.SQL(evidence), "dependency:call:tax|calls tax|[1]")
	w.Write("a.md", "# Prices\n\n## vat {#levy}\n")
	kbtest.Equal(t, "files linked", w.Sync("a.md").Stats.FilesLinked, 1)
	kbtest.Equal(t, "evidence afterwards", w.SQL(evidence), "dependency:call:tax|calls tax|[1]")
	w.RequireFresh()
}

func TestEachUsualReasonIsStoredAsANumber(t *testing.T) {
	w := withClauses(t, "a.py", "def f(cart):\n    cart.total()\n")
	kbtest.Equal(t, "stored reasons", w.SQL(`SELECT count(doubt), count(other_reason) FROM unresolved`), "1|0")
	for i, reason := range kb.Doubts {
		w.SQL(fmt.Sprint(`UPDATE unresolved SET doubt = `, i+1))
		kbtest.Equal(t, "reason", w.SQL(`SELECT reason FROM v_unresolved`), reason)
	}
}
