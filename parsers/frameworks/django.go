package frameworks

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// The names to which Django gives a meaning.
const (
	// DjangoRoutes is the variable of a module that lists its routes.
	DjangoRoutes = "urlpatterns"
	// DjangoApps and DjangoRootRoutes are settings. A module that assigns either is one of settings.
	DjangoApps       = "INSTALLED_APPS"
	DjangoRootRoutes = "ROOT_URLCONF"
	// DjangoAdminRoutes stands for the pages that the modules called DjangoAdminFile describe.
	DjangoAdminRoutes = "django.contrib.admin.site.urls"
	DjangoAdminFile   = "admin.py"
	// DjangoMigrations is the folder of an application whose modules run before any test, as DjangoAppFile does.
	DjangoMigrations = "migrations"
	DjangoAppFile    = "apps.py"
)

// DjangoRouteKind says how a function, by its full name, writes a route.
func DjangoRouteKind(function string) (isRoute, isPattern bool) {
	switch function {
	case "django.urls.path", "django.urls.conf.path":
		return true, false
	case "django.urls.re_path", "django.urls.conf.re_path", "django.conf.urls.url":
		return true, true
	}
	return false, false
}

var (
	namedGroup  = text.Pattern(`\(\?P<(\w+)>(?:[^()]|\([^()]*\))*\)`)
	otherGroup  = text.Pattern(`\((?:[^()]|\([^()]*\))*\)[?*+]?|(?:\[[^\]]*\]|\\[dws])[?*+]?`)
	patternMark = strings.NewReplacer("^", "", "$", "", `\Z`, "", "/?", "/", ".*", "*", ".+", "*", `\`, "")
)

// NormalDjangoPattern rewrites the regular expression of a route as a path with parameters.
func NormalDjangoPattern(pattern string) string {
	pattern = namedGroup().ReplaceAllString(pattern, ":$1")
	return patternMark.Replace(otherGroup().ReplaceAllString(pattern, ":part"))
}

// DjangoCommand returns the name of the management command that a file is, or "".
func DjangoCommand(file string) string {
	if !strings.HasSuffix("/"+path.Dir(file), "/management/commands") {
		return ""
	}
	return strings.TrimSuffix(path.Base(file), ".py")
}

// RunsDjangoCommand reports whether a function, by its last name, runs the command that its first argument names.
func RunsDjangoCommand(function string) bool { return function == "call_command" }

// DjangoTagLibrary returns the name by which templates load a file, or "".
func DjangoTagLibrary(file string) string {
	if path.Base(path.Dir(file)) != "templatetags" {
		return ""
	}
	return strings.TrimSuffix(path.Base(file), ".py")
}

var djangoLoad = text.Pattern(`\{%\s*load\s+(?:[^%]*\sfrom\s)?([^%]*)%`)

// DjangoLoadedTags returns the libraries that the first {% load %} of a text names.
func DjangoLoadedTags(template string) []string {
	if !strings.Contains(template, "{%") {
		return nil
	}
	if load := djangoLoad().FindStringSubmatch(template); load != nil {
		return strings.Fields(load[1])
	}
	return nil
}

// DjangoFollowsRedirect is the assertion that asks for the address which is its second argument.
const DjangoFollowsRedirect = "assertRedirects"
