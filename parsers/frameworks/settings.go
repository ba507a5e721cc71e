package frameworks

import (
	"path"
	"slices"
	"strings"
)

// settingsNames match the files that steer a build or a test runner without being imported.
var settingsNames = []string{
	"*.config.*", "*.conf.*", "*.workspace.*", "*.setup.*", "[tj]sconfig*.json", ".*rc", ".*rc.*", ".env*",
	"package.json", "deno.json*", "*.lock", "*.lockb", "*-lock.*", "*-workspace.yaml",
	"*.toml", "*.ini", "go.mod", "go.sum", "go.work", PytestConfig,
	"pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties", "application*.properties", "application*.y*ml",
	"*.csproj", "*.props", "*.targets", "*.sln", "*.runsettings", "appsettings*.json", "global.json", "build.rs",
}

// IsSettings reports whether a file steers a build or a test runner, by its name.
func (Conventions) IsSettings(file string) bool {
	return slices.ContainsFunc(settingsNames, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(file))
		return matched
	})
}

// ImportedAs returns the last name in an import of a file.
// That is its folder's name, if the file stands for the folder.
func (Conventions) ImportedAs(file string) string {
	name := strings.TrimSuffix(path.Base(strings.TrimSuffix(file, path.Ext(file))), ".d")
	if name == "index" || name == "__init__" {
		return path.Base(path.Dir(file))
	}
	return name
}

type language uint8

const (
	otherLanguage language = iota
	goLanguage
	jsLanguage
	pythonLanguage
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".go":
		return goLanguage
	case ".py", ".pyi":
		return pythonLanguage
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return jsLanguage
	}
	return otherLanguage
}

// MayImport reports whether a specifier ends as the path of a file does. In JavaScript its first part may be any alias.
// Other languages have no aliases, and import nothing by a computed name.
func (c Conventions) MayImport(importer, specifier, file string) bool {
	language := languageOf(importer)
	if language != jsLanguage && language != pythonLanguage || language != languageOf(file) {
		return false
	}
	parts := strings.Split(specifier, ".")
	if language == jsLanguage {
		if languageOf(specifier) == jsLanguage || path.Base(specifier) == "index" {
			specifier = standsFor(c, specifier)
		}
		parts = strings.Split(specifier, "/")
		parts = parts[min(1, len(parts)-1):]
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.Trim(part, ".") == "" })
	return specifier == "" || len(parts) > 0 && strings.HasSuffix("/"+standsFor(c, file), "/"+strings.Join(parts, "/"))
}

// standsFor returns the path by which a file is imported: without its extension, or that of its folder.
func standsFor(c Conventions, file string) string {
	dir := path.Dir(file)
	if base := path.Base(file); !strings.HasPrefix(base, "index") && !strings.HasPrefix(base, "__init__") {
		return dir + "/" + c.ImportedAs(file)
	}
	return dir
}

// SiteSettings are the files that show that a generator makes a site of the Markdown in and below their folder.
var SiteSettings = strings.Fields(
	`mkdocs.yml mkdocs.yaml book.toml hugo.toml hugo.yaml _config.yml conf.py mint.json docs.json
	docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs astro.config.mjs astro.config.ts source.config.ts
	.vitepress/config.ts .vitepress/config.mts .vitepress/config.js .vitepress/config.mjs .vuepress/config.js .vuepress/config.ts
	_sidebar.md docfx.json .gitbook.yaml .eleventy.js eleventy.config.js`,
)
