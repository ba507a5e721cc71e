package locate

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
)

// ProvidedTemplate is the name that a template provides.
func ProvidedTemplate(name string) string { return "template " + name }

// ProvidedTags is the name that a library of template tags provides.
func ProvidedTags(name string) string { return "template tags " + name }

// ProvidedComponent is the name that a module provides if one of its components has a file as its template.
func ProvidedComponent(template string) string { return "component of " + template }

// Templates returns the files that a name may stand for: the one in the nearest folder of templates
// around a file, or else all that have that name in any such folder.
func Templates(host parsers.Host, from, name string) []string {
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if strings.Contains(name, "*") {
			if files := Glob(host, path.Join(Escape(dir), frameworks.TemplateFolder, name)); files != nil {
				return files
			}
		} else if file := path.Join(dir, frameworks.TemplateFolder, name); host.Exists(file) {
			return []string{file}
		}
		if dir == "." {
			return host.Providers(ProvidedTemplate(name))
		}
	}
}

// Nearest returns those of some files that share the most folders with another.
func Nearest(from string, files []string) (nearest []string) {
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		for _, file := range files {
			if dir == "." || strings.HasPrefix(file, dir+"/") {
				nearest = append(nearest, file)
			}
		}
		if nearest != nil || dir == "." {
			return nearest
		}
	}
}
