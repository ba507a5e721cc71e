package frameworks

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// TemplateFolder holds the templates of a Django application, a Flask blueprint or a project.
const TemplateFolder = "templates"

var templateName = text.Pattern(`^[\w-][\w./*-]*\.(html?|txt|json|xml|md|jinja2?|j2|svg)$`)

// MayNameTemplate reports whether a string is spelled like the name of a template. A "*" stands for a computed part.
func MayNameTemplate(s string) bool { return templateName().MatchString(s) && path.Clean(s) == s }

// TemplateName returns the name by which code asks for a file, or "" if it is in no folder of templates.
func TemplateName(file string) string {
	_, name, _ := strings.Cut("/"+file, "/"+TemplateFolder+"/")
	return name
}
