package typescript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
)

// tableEntry lists, by the name of a model, its table.
const tableEntry = "prisma table "

type prismaParser struct{}

// NewPrisma returns the parser of Prisma's schemas. It adds to the module that plain-source makes.
// To TypeScript a schema is the client that Prisma would generate from it.
func NewPrisma() parsers.Parser { return prismaParser{} }

func (prismaParser) Name() string               { return "prisma" }
func (prismaParser) Priority() int              { return 15 }
func (prismaParser) CanHandle(path string) bool { return strings.HasSuffix(path, ".prisma") }

func (prismaParser) Extract(file *parsers.File, out *parsers.Output) error {
	if len(out.Entities) == 0 {
		return nil
	}
	declare.ModuleMeta{Language: "prisma"}.Apply(out.Entities[0])
	blocks := frameworks.ReadPrisma(file.Text)
	taken := map[string]bool{}
	add := func(key, name, parent, kind string, span parsers.Span, at int) {
		if taken[key] {
			return
		}
		taken[key] = true
		signature, _, _ := strings.Cut(file.Text[span.Start:span.End], "\n")
		signature = text.Flatten(strings.TrimSuffix(signature, "{"))
		e := &parsers.Entity{
			Key:     key,
			Type:    kb.Symbol,
			Name:    name,
			Parent:  parent,
			Summary: signature,
			Spans:   []parsers.Span{span},
			Anchor:  at,
		}
		e.Facts = []parsers.Fact{declare.SignatureFact(name, signature, span)}
		declare.SymbolMeta{Kind: kind, Exported: true}.Apply(e)
		out.Entities, out.Explained = append(out.Entities, e), append(out.Explained, at)
	}
	for _, b := range blocks {
		key := kb.SymbolKey(file.Path, b.Name)
		add(key, b.Name, out.Entities[0].Key, b.Keyword, b.Span, b.NameAt)
		out.EnterWhole(key, "Prisma keeps it in the database")
		wordlist.Add(out, tableEntry+b.Name, b.Table(file.Text))
		for _, f := range b.Fields {
			add(kb.MemberKey(key, f.Name), f.Name, key, "property", f.Span, f.Span.Start)
		}
	}
	data, err := json.Marshal(attributeEdges(file, blocks))
	if err != nil {
		return err
	}
	out.SetReferences("prisma", data)
	client, err := extract.File(parsers.NewFile(file.Path, frameworks.PrismaTypes(blocks)), false)
	if err != nil {
		return err
	}
	out.Provides = append(out.Provides, client.Provides...)
	for name, entry := range client.Interface {
		out.SetEntry(name, entry)
	}
	return nil
}

var (
	fieldList = text.Pattern(`(references:\s*)?\[([\w\s,():]+)\]`)
	listed    = text.Pattern(`(?:^|,)\s*(\w+)`)
)

// attributeEdges returns those to the fields that keys, indexes and relations list, and to the types of fields.
func attributeEdges(file *parsers.File, blocks []frameworks.PrismaBlock) (edges []parsers.Edge) {
	for _, b := range blocks {
		model := kb.SymbolKey(file.Path, b.Name)
		add := func(dst, name string, at int) {
			edges = append(
				edges,
				parsers.Edge{Src: model, Dst: dst, Via: kb.ViaUse, Name: name, Line: file.Line(at), SiteOnly: true},
			)
		}
		typeOfLine := map[int]string{}
		for _, f := range b.Fields {
			typeOfLine[file.Line(f.Span.Start)] = kb.SymbolKey(file.Path, f.Type)
			add(kb.SymbolKey(file.Path, f.Type), f.Type, f.Span.Start)
		}
		source := file.Text[b.Span.Start:b.Span.End]
		for _, m := range fieldList().FindAllStringSubmatchIndex(source, -1) {
			owner := model
			if m[2] >= 0 {
				owner = typeOfLine[file.Line(b.Span.Start+m[0])]
			}
			for _, name := range listed().FindAllStringSubmatch(source[m[4]:m[5]], -1) {
				add(kb.MemberKey(owner, name[1]), name[1], b.Span.Start+m[0])
			}
		}
	}
	return edges
}

func (prismaParser) Language() string { return "prisma" }

func (prismaParser) Link(_ string, references []byte, host parsers.Host, out *parsers.Links) error {
	var edges []parsers.Edge
	err := json.Unmarshal(references, &edges)
	out.Edges = append(out.Edges, slices.DeleteFunc(edges, func(e parsers.Edge) bool { return !host.HasEntity(e.Dst) })...)
	return err
}

// redirectToSchemas takes the edges that lead into the client for the models, fields and tables that they mean.
func redirectToSchemas(host parsers.Host, out *parsers.Links) {
	for i := range out.Edges {
		if e := &out.Edges[i]; strings.Contains(e.Dst, ".prisma#") {
			redirect(host, e)
		}
	}
	out.Edges = slices.DeleteFunc(out.Edges, func(e parsers.Edge) bool { return e.Dst == "" })
}

func redirect(host parsers.Host, e *parsers.Edge) {
	file, fragment, _ := kb.SplitKey(e.Dst)
	_, inModule, _ := strings.Cut(fragment, frameworks.PrismaClient)
	owner, member, _ := strings.Cut(strings.TrimLeft(inModule, `"'.`), ".")
	if model, ok := strings.CutPrefix(owner, frameworks.PrismaDelegate); ok {
		e.Dst, e.Via = kb.TableKey(cmp.Or(wordlist.Read(host, file, tableEntry+model)...)), kb.ViaRead
		if frameworks.PrismaWrites(member) {
			e.Via = kb.ViaWrite
		}
	} else {
		if owner == "PrismaClient" && member != "" {
			owner, member = strings.ToUpper(member[:1])+member[1:], ""
		}
		e.Dst = kb.SymbolKey(file, strings.TrimPrefix(owner, frameworks.PrismaInput))
		if member != "" {
			e.Dst = kb.MemberKey(e.Dst, member)
		}
	}
	if !host.HasEntity(e.Dst) {
		e.Dst = ""
	}
}
