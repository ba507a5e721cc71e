package csharp

import (
	"cmp"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

var projects = project.Format{
	ParserName: "csharp-project", Of: "C#", Parse: parseProject,
	Handles: func(file string) bool {
		return path.Ext(file) == ".csproj" || path.Base(file) == "Directory.Build.props"
	},
}

// NewProjects returns the parser of .csproj files and of Directory.Build.props.
func NewProjects() parsers.Parser { return projects }

// usingsSetting lists the usings of a manifest, each as "NAME", "ALIAS=NAME" or "static=NAME".
const usingsSetting = "usings"

// parseProject takes every item, whatever its condition.
func parseProject(file *parsers.File) (m project.Manifest, fault string) {
	root, fault := project.ParseXML(file.Text)
	if name, isProject := strings.CutSuffix(path.Base(file.Path), ".csproj"); isProject {
		m.Name = name
	}
	isSet := func(name string) bool { return strings.EqualFold(root.Value("PropertyGroup", name), "true") }
	m.Published = isSet("IsPackable") || isSet("GeneratePackageOnBuild") || root.All("PropertyGroup", "PackageId") != nil
	places := project.Places{Text: file.Text}
	for _, group := range root.All("ItemGroup") {
		for _, item := range group.Children {
			included := item.Attribute("Include")
			d := project.Dependency{Name: included, At: places.Next(`"` + included + `"`)}
			switch kind := item.XMLName.Local; {
			case included == "":
			case kind == "PackageReference":
				d.Version = cmp.Or(item.Attribute("Version"), item.Value("Version"))
				m.Dependencies = append(m.Dependencies, d)
			case kind == "ProjectReference":
				base := path.Base(strings.ReplaceAll(included, `\`, "/"))
				d.Name, d.Local = strings.TrimSuffix(base, path.Ext(base)), true
				if target := project.Resolve(file.Path, included); target != "" && !strings.Contains(target, "$(") {
					d.Dir = path.Dir(target)
				}
				m.Dependencies = append(m.Dependencies, d)
			case kind == "Using":
				addUsing(&m, item)
			}
		}
	}
	return m, fault
}

func addUsing(m *project.Manifest, item *project.Element) {
	using := item.Attribute("Include")
	if alias := item.Attribute("Alias"); alias != "" {
		using = alias + "=" + using
	} else if strings.EqualFold(item.Attribute("Static"), "true") {
		using = "static=" + using
	}
	m.Settings = map[string][]string{usingsSetting: append(m.Settings[usingsSetting], using)}
}

// globalUsings returns those that the manifests over a file add to it.
func globalUsings(host parsers.Host, file string) (all []*term.Term) {
	for _, m := range projects.Over(host, path.Dir(file)) {
		for _, written := range m.Settings[usingsSetting] {
			using := &term.Term{Op: ir.Using}
			alias, name, isQualified := strings.Cut(written, "=")
			switch {
			case !isQualified:
				name = written
			case alias == "static":
				using.Flags = ir.Static
			default:
				using.Name = alias
			}
			target := term.New(ir.Root)
			for part := range strings.SplitSeq(name, ".") {
				target = &term.Term{Op: ir.TypeSelect, Name: part, Kids: []*term.Term{target}, Home: file}
			}
			using.Kids = []*term.Term{target}
			all = append(all, using)
		}
	}
	return all
}
