package frameworks

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// RunnerArguments returns what a runner takes, or nothing if none of the tests is its own. A path begins with "./".
func (Conventions) RunnerArguments(runner kb.Runner, tests []kb.TestPath) []string {
	if known, ok := nameFilters[runner]; ok {
		return known.argumentsFor(tests)
	}
	var flags, paths, names []string
	for _, test := range tests {
		switch language := languageOf(test.File); {
		case runner == kb.GoTest && language == goLanguage:
			paths = append(paths, "./"+strings.TrimSuffix(path.Dir(test.File), "."))
			names = append(names, test.Names[0])
		case runner == kb.Pytest && language == pythonLanguage:
			paths = append(paths, "./"+strings.Join(append([]string{test.File}, test.Names...), "::"))
		case runner == kb.Django && language == pythonLanguage:
			module := strings.Split(strings.TrimSuffix(test.File, ".py"), "/")
			paths = append(paths, strings.Join(append(module, test.Names...), "."))
		case (runner == kb.Jest || runner == kb.Vitest) && language == jsLanguage:
			paths = append(paths, "./"+test.File)
		}
	}
	switch {
	case paths == nil:
	case runner == kb.GoTest: // a name in Go has no character that is special in a pattern
		flags = []string{"-run", "^(" + strings.Join(distinct(names), "|") + ")$"}
	case runner == kb.Jest: // it would take each path for a pattern
		flags = []string{"--runTestsByPath"}
	}
	return slices.Concat(flags, distinct(paths))
}

// distinct drops repeats, and keeps the order.
func distinct(all []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s string) bool {
		isRepeat := seen[s]
		seen[s] = true
		return isRepeat
	})
}

// testCommands has, by the name of a file, what it must hold and how tests are then run in its folder.
var testCommands = map[string]struct{ sign, command string }{
	"go.mod":         {sign: "module ", command: "go test ./..."},
	"manage.py":      {sign: "django", command: "python manage.py test"},
	"pyproject.toml": {sign: "pytest", command: "pytest"},
	"setup.cfg":      {sign: "pytest", command: "pytest"},
	"tox.ini":        {sign: "pytest", command: "pytest"},
	"pytest.ini":     {command: "pytest"},
	"conftest.py":    {command: "pytest"},
	"Makefile":       {sign: "\ntest:", command: "make test"},
	"package.json":   {},

	"pom.xml":             {sign: "<project", command: "mvn test"},
	"settings.gradle":     {command: "gradle test"},
	"settings.gradle.kts": {command: "gradle test"},
	"Cargo.toml":          {sign: "\n[", command: "cargo test"},
}

var dotnetTestProject = text.Pattern(`(?i)Microsoft\.NET\.Test\.Sdk|"(xunit|nunit|mstest)`)

// MayRunTests reports whether a file may say how tests are run.
func (Conventions) MayRunTests(file string) bool {
	_, ok := testCommands[path.Base(file)]
	return ok || path.Ext(file) == ".csproj"
}

// TestCommand returns how tests are run in the folder of a file, or nothing.
func (Conventions) TestCommand(file, source string) string {
	if path.Base(file) == "package.json" {
		return packageTestCommand(source)
	}
	if path.Ext(file) == ".csproj" && dotnetTestProject().MatchString(source) {
		return "dotnet test"
	}
	if known := testCommands[path.Base(file)]; strings.Contains("\n"+source, known.sign) {
		return known.command
	}
	return ""
}

// packageTestCommand names the script, and never quotes it: it may set a credential.
func packageTestCommand(source string) string {
	var manifest struct {
		PackageManager string
		Scripts        map[string]string
	}
	_ = json.Unmarshal([]byte(source), &manifest) // its parser reports what is wrong with it
	manager := "npm"
	if name, _, _ := strings.Cut(manifest.PackageManager, "@"); slices.Contains([]string{"pnpm", "yarn", "bun"}, name) {
		manager = name
	}
	for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
		if (name == "test" || strings.HasPrefix(name, "test:")) &&
			!strings.Contains(manifest.Scripts[name], "no test specified") {
			return manager + " run " + name
		}
	}
	return ""
}
