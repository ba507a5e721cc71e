package extract

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// lombok adds the members that Lombok generates for a class. Each stands for the field that it reads or writes.
type lombok struct {
	*parser
	class   *read.Body
	written map[string]bool
}

func (p *parser) applyLombok(b *read.Body) {
	l := lombok{parser: p, class: b, written: map[string]bool{}}
	b.Class.Flags |= ir.Generated
	for _, m := range b.Class.Kids[ir.FirstMember:] {
		if m.Is(ir.Method) {
			l.written[signatureOf(m)] = true
		}
	}
	annotations := b.Head.Annotations
	if annotations.Has("Slf4j", "Log4j2", "Log4j", "Log", "CommonsLog", "XSlf4j") {
		b.Add(read.NewField("log", ir.Static|ir.Private|ir.Unlisted, p.Standard("Logger")))
	}
	for _, f := range p.fields {
		l.accessors(f)
	}
	if annotations.Has("Builder", "SuperBuilder") {
		l.builder()
	}
}

func signatureOf(method *term.Term) string { return method.Name + strings.Repeat(",", method.N) }

func capitalised(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

// standingFor makes a method a use of a field.
func (l lombok) standingFor(f read.Field, method *term.Term) *term.Term {
	if f.Entity == nil {
		method.Flags |= ir.Unlisted
		return method
	}
	method.Text = f.Key
	l.Out.Enter(f.Key, frameworks.ReadByReflection)
	return method
}

func (l lombok) accessors(f read.Field) {
	has := func(names ...string) bool {
		return f.Head.Annotations.Has(names[0]) || !f.Term.Has(ir.Static) && l.class.Head.Annotations.Has(names...)
	}
	add := func(method *term.Term) {
		if !l.written[signatureOf(method)] {
			l.class.Add(l.standingFor(f, method))
		}
	}
	name := capitalised(f.Term.Name)
	t, self := f.Term.Kids[0], l.class.Scope()
	getter := "get" + name
	if t.Is(ir.Standard) && t.Name == "$boolean" {
		if rest, ok := strings.CutPrefix(f.Term.Name, "is"); ok && rest != "" && rest == capitalised(rest) {
			name = rest
		}
		getter = "is" + name
	}
	setter := "set" + name
	settings := cmp.Or(f.Head.Annotations.Find("Accessors"), l.class.Head.Annotations.Find("Accessors"))
	if settings.Value("fluent") == "{true}" {
		getter, setter = f.Term.Name, f.Term.Name
	}
	if has("Getter", "Data", "Value") {
		add(read.NewMethod(getter, 0, t))
	}
	if has("Setter", "Data") {
		add(read.NewMethod(setter, 0, self, t)) // nothing follows the call of one that returns nothing
	}
	if has("With") {
		add(read.NewMethod("with"+name, 0, self, t))
	}
}

func (l lombok) builder() {
	self := l.class.Scope()
	builder := read.NewClass(l.class.Name+"Builder", ir.Static|ir.Unlisted|ir.Open, self)
	inside := builder.Kids[0]
	builder.Kids = append(builder.Kids, read.NewMethod("build", ir.Unlisted, self))
	for _, m := range l.class.Class.Kids[ir.FirstMember:] {
		if m.Is(ir.Field) && m.Has(ir.Component) && l.class.Declared.Entity != nil {
			setter := read.NewMethod(m.Name, 0, inside, m.Kids[0])
			setter.Text = l.class.Declared.Key + "." + m.Name
			builder.Kids = append(builder.Kids, setter)
		}
	}
	for _, f := range l.fields {
		if !f.Term.Has(ir.Static) {
			builder.Kids = append(builder.Kids, l.standingFor(f, read.NewMethod(f.Term.Name, 0, inside, f.Term.Kids[0])))
		}
	}
	l.class.Add(builder)
	l.class.Add(read.NewMethod("builder", ir.Static|ir.Unlisted, inside))
	l.class.Add(read.NewMethod("toBuilder", ir.Unlisted, inside))
}
