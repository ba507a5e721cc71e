package java

import (
	"cmp"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
)

var projects = project.Format{
	ParserName: "java-project", Of: "Java",
	Handles: func(file string) bool {
		name := path.Base(file)
		return name == "pom.xml" || name == "build.gradle" || name == "build.gradle.kts"
	},
	Parse: func(file *parsers.File) (project.Manifest, string) {
		if path.Base(file.Path) == "pom.xml" {
			return maven(file)
		}
		return gradle(file), ""
	},
}

// NewProjects returns the parser of pom.xml and of Gradle's build scripts.
func NewProjects() parsers.Parser { return projects }

// maven names a project by its group and its artifact.
func maven(file *parsers.File) (m project.Manifest, fault string) {
	pom, fault := project.ParseXML(file.Text)
	group := cmp.Or(pom.Value("groupId"), pom.Value("parent", "groupId"))
	if artifact := pom.Value("artifactId"); artifact != "" {
		m.Name = group + ":" + artifact
	}
	m.Published = pom.All("distributionManagement") != nil || pom.All("scm") != nil && pom.All("developers") != nil
	ownGroup := strings.NewReplacer("${project.groupId}", group, "${project.parent.groupId}", group, "${groupId}", group)
	places := project.Places{Text: file.Text, At: max(0, strings.Index(file.Text, "</dependencyManagement>"))}
	for _, d := range pom.All("dependencies", "dependency") {
		artifact := d.Value("artifactId")
		m.Dependencies = append(m.Dependencies, project.Dependency{
			Name: ownGroup.Replace(d.Value("groupId")) + ":" + artifact, Local: true,
			Version: d.Value("version"), At: places.Next(">" + artifact + "<"),
		})
	}
	return m, fault
}

var (
	gradleProject  = text.Pattern(`\bproject\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)["']\s*[,)]|[ (]projects\.([\w.]+)`)
	gradleArtifact = text.Pattern(
		`(?m)^\s*\w*(?:[iI]mplementation|[aA]pi|Only|Processor|[cC]ompile)\b[ (]+["']([\w.-]+:[\w.-]+)(?::([^"']+))?["']`,
	)
)

// gradle reads what a script says in plain words. A project has the name of its folder, as it does by default.
func gradle(file *parsers.File) (m project.Manifest) {
	m.Name = ":" + strings.TrimPrefix(path.Base(path.Dir(file.Path)), ".")
	m.Published = strings.Contains(file.Text, "maven-publish") || strings.Contains(file.Text, "maven.publish")
	group := func(at []int, n int) string { return file.Text[max(0, at[2*n]):max(0, at[2*n+1])] }
	for _, at := range gradleProject().FindAllStringSubmatchIndex(file.Text, -1) {
		name := group(at, 1)[strings.LastIndexByte(group(at, 1), ':')+1:]
		if accessor := group(at, 2); accessor != "" {
			name = strings.Join(text.Words(accessor[strings.LastIndexByte(accessor, '.')+1:]), "-")
		}
		m.Dependencies = append(m.Dependencies, project.Dependency{Name: ":" + name, Local: true, At: at[0]})
	}
	for _, at := range gradleArtifact().FindAllStringSubmatchIndex(file.Text, -1) {
		m.Dependencies = append(m.Dependencies, project.Dependency{Name: group(at, 1), Version: group(at, 2), At: at[2]})
	}
	return m
}
