package frameworks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

// PrismaClient is the package whose types Prisma generates.
const PrismaClient = "@prisma/client"

var generatedClient = text.Pattern(
	`(generated/(prisma|client)|prisma/(generated|client))(/(client|browser|index|models|enums))*(\.[jt]s)?$`,
)

// IsPrismaOutput reports whether a specifier that leads nowhere is named as the folder of a generated client is.
func IsPrismaOutput(specifier string) bool { return generatedClient().MatchString(specifier) }

// PrismaBlock is a model, a view, a type or an enum.
type PrismaBlock struct {
	Keyword, Name string
	Span          parsers.Span
	NameAt        int
	Fields        []PrismaField
	// Keys are the names of its compound keys.
	Keys []string
}

// PrismaField is one line of a block. The value of an enum has no type.
type PrismaField struct {
	Name, Type string
	IsList     bool
	Span       parsers.Span
}

var (
	prismaHead     = text.Pattern(`^\s*(model|view|type|enum)\s+(\w+)\s*\{`)
	prismaLine     = text.Pattern(`^\s*(\w+)(?:[ \t]+(\w+)(\[\])?)?`)
	prismaCompound = text.Pattern(`^\s*@@(?:id|unique)\(.*?\[([^\]]*)\]`)
	prismaMap      = text.Pattern(`(?:^|[^@])@map\(\s*(?:name:\s*)?"([^"]+)"`)
	prismaTable    = text.Pattern(`@@map\(\s*(?:name:\s*)?"([^"]+)"`)
	prismaScalar   = text.Pattern(`^(String|Boolean|Int|BigInt|Float|Decimal|DateTime|Json|Bytes|Unsupported)$`)
)

// ReadPrisma returns the blocks of a schema. Its grammar has one field a line.
func ReadPrisma(source string) (blocks []PrismaBlock) {
	at, isInside := 0, false
	for line := range strings.Lines(source) {
		start := at
		at += len(line)
		if m := prismaHead().FindStringSubmatchIndex(line); m != nil {
			blocks = append(blocks, PrismaBlock{Keyword: line[m[2]:m[3]], Name: line[m[4]:m[5]], NameAt: start + m[4]})
			blocks[len(blocks)-1].Span = parsers.Span{Start: start + m[2], End: at}
			isInside = !strings.Contains(line, "}")
		} else if isInside {
			blocks[len(blocks)-1].add(line, start)
			isInside = !strings.HasPrefix(strings.TrimSpace(line), "}")
		}
	}
	return blocks
}

func (b *PrismaBlock) add(line string, start int) {
	b.Span.End = start + len(strings.TrimRight(line, " \t\n"))
	if m := prismaCompound().FindStringSubmatch(line); m != nil {
		b.Keys = append(
			b.Keys,
			cmp.Or(
				captured(optionName().FindStringSubmatch(line)),
				strings.Join(strings.Fields(strings.ReplaceAll(m[1], ",", " ")), "_"),
			),
		)
	} else if m := prismaLine().FindStringSubmatch(line); m != nil {
		span := parsers.Span{Start: start + strings.Index(line, m[1]), End: b.Span.End}
		b.Fields = append(b.Fields, PrismaField{Name: m[1], Type: m[2], IsList: m[3] != "", Span: span})
	}
}

// Table returns the name of a model's, in lower case.
func (b PrismaBlock) Table(source string) string {
	return strings.ToLower(cmp.Or(captured(prismaTable().FindStringSubmatch(source[b.Span.Start:b.Span.End])), b.Name))
}

func prismaModel(d declaration) (schema.Model, bool) {
	table := cmp.Or(captured(prismaTable().FindStringSubmatch(d.text)), d.Name)
	return schema.Model{Table: table}, d.Kind == "model" || d.Kind == "view"
}

// prismaField takes a type that is neither a scalar nor an enum of the file for a relation.
func prismaField(d declaration) (column, kind string) {
	m := prismaLine().FindStringSubmatch(d.text)
	isEnum := func() bool {
		isElsewhere := !strings.Contains(d.file.Text, "model "+m[2]+" ") && strings.Contains(d.text, "@default(")
		return strings.Contains(d.file.Text, "enum "+m[2]+" ") || isElsewhere
	}
	if m == nil || (!prismaScalar().MatchString(m[2]) && !isEnum()) {
		return "", ""
	}
	return cmp.Or(captured(prismaMap().FindStringSubmatch(d.text)), d.Name), m[2] + m[3]
}

// The marks in the names of the types that only PrismaTypes has. What they have is to be taken for the model's.
const (
	// PrismaInput begins the type of whatever names the fields of a model: a filter, a selection or new data.
	PrismaInput = "$in_"
	// PrismaDelegate begins the type that has the queries of a model.
	PrismaDelegate  = "$of_"
	prismaArguments = "$args_"
)

var (
	prismaOperators = strings.Fields(
		`where data select include omit orderBy cursor create update upsert createMany updateMany deleteMany
		connect connectOrCreate disconnect set some every none is isNot AND OR NOT having _count _sum _min _max _avg`,
	)
	prismaLists  = strings.Fields(`data orderBy create connect disconnect set AND OR NOT`)
	prismaInputs = strings.Fields(
		`WhereInput WhereUniqueInput CreateInput UpdateInput UncheckedCreateInput UncheckedUpdateInput CreateManyInput
		UpdateManyMutationInput Select Include OrderByWithRelationInput ScalarWhereInput`,
	)
	prismaQueries = map[string]string{
		"%s":               "findUnique findUniqueOrThrow findFirst findFirstOrThrow create update upsert delete",
		"%s[]":             "findMany createManyAndReturn updateManyAndReturn",
		PrismaInput + "%s": "aggregate", PrismaInput + "%s[]": "groupBy",
		"number /* %s */": "count", "{count: number} /* %s */": "createMany updateMany deleteMany",
	}
)

// PrismaWrites reports whether a query of a delegate changes rows.
func PrismaWrites(method string) bool {
	return !strings.HasPrefix(method, "find") && method != "count" && method != "aggregate" && method != "groupBy"
}

// PrismaTypes says in TypeScript how the generated client passes the fields of some blocks on.
func PrismaTypes(blocks []PrismaBlock) string {
	var top, client, inputs strings.Builder
	for _, b := range blocks {
		if b.Keyword == "enum" {
			fmt.Fprintf(&top, "export enum %s {", b.Name)
			for _, f := range b.Fields {
				fmt.Fprintf(&top, "%s = '%[1]s',", f.Name)
			}
			fmt.Fprintf(&top, "}\ntype %s%s = unknown\n", PrismaInput, b.Name)
			continue
		}
		b.writeTypes(&top)
		fmt.Fprintf(&client, "%s%s: %s%s\n", strings.ToLower(b.Name[:1]), b.Name[1:], PrismaDelegate, b.Name)
		for _, suffix := range prismaInputs {
			fmt.Fprintf(&inputs, "export type %s%s = %s%[1]s\n", b.Name, suffix, PrismaInput)
		}
		fmt.Fprintf(
			&inputs,
			"export type %sGetPayload<T> = %[1]s\nexport type %[1]sFindManyArgs = %s%[1]s\n",
			b.Name,
			prismaArguments,
		)
	}
	return fmt.Sprintf(`declare module '%s' {
		%s
		export class PrismaClient { %s $transaction<T>(run: (client: PrismaClient) => Promise<T>, options?: any): Promise<T>
			$extends(extension: any): PrismaClient }
		export namespace Prisma { %s export type TransactionClient = PrismaClient
			export type Enumerable<T> = T | T[] }
	}`, PrismaClient, top.String(), client.String(), inputs.String())
}

func (b PrismaBlock) writeTypes(out *strings.Builder) {
	var row, input, arguments, queries strings.Builder
	taken := map[string]bool{}
	for _, f := range b.Fields {
		taken[f.Name] = true
		if prismaScalar().MatchString(f.Type) || f.Type == "" {
			fmt.Fprintf(
				&row,
				"%s: %s\n",
				f.Name,
				cmp.Or(
					map[string]string{"String": "string", "Int": "number", "DateTime": "Date"}[f.Type],
					"any",
				)+brackets(
					f.IsList,
				),
			)
			fmt.Fprintf(&input, "%s?: any\n", f.Name)
		} else {
			fmt.Fprintf(&row, "%s: %s%s\n", f.Name, f.Type, brackets(f.IsList))
			fmt.Fprintf(&input, "%s?: %s%s\n", f.Name, PrismaInput, f.Type)
		}
	}
	for _, name := range slices.Concat(prismaOperators, b.Keys) {
		member := fmt.Sprintf("%q?: %s%s\n", name, PrismaInput, b.Name)
		if slices.Contains(prismaLists, name) {
			member = fmt.Sprintf("%q?: %s%s | %[2]s%[3]s[]\n", name, PrismaInput, b.Name)
		}
		arguments.WriteString(member)
		if !taken[name] {
			input.WriteString(member)
		}
	}
	for _, result := range slices.Sorted(maps.Keys(prismaQueries)) {
		for method := range strings.FieldsSeq(prismaQueries[result]) {
			fmt.Fprintf(&queries, "%s(args?: %s%s): Promise<%s>\n", method, prismaArguments, b.Name, fmt.Sprintf(result, b.Name))
		}
	}
	fmt.Fprintf(
		out,
		"export interface %s { %s }\ninterface %s%[1]s { %[4]s }\ninterface %[5]s%[1]s { %[6]s }\ninterface %[7]s%[1]s { %[8]s }\n",
		b.Name,
		row.String(),
		PrismaInput,
		input.String(),
		prismaArguments,
		arguments.String(),
		PrismaDelegate,
		queries.String(),
	)
}

func brackets(isList bool) string {
	if isList {
		return "[]"
	}
	return ""
}
