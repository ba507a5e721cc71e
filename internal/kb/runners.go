package kb

// Runner names a program that runs tests.
type Runner string

// The runners whose arguments are known.
const (
	GoTest Runner = "go"
	Pytest Runner = "pytest"
	Django Runner = "django"
	Jest   Runner = "jest"
	Vitest Runner = "vitest"
	Maven  Runner = "maven"
	Gradle Runner = "gradle"
	Dotnet Runner = "dotnet"
	Cargo  Runner = "cargo"
)

// Runners lists them.
var Runners = []Runner{GoTest, Pytest, Django, Jest, Vitest, Maven, Gradle, Dotnet, Cargo}

// TestPath leads to a test or a suite by its names, from the outermost inward. With no names it stands for the whole file.
type TestPath struct {
	File  string
	Names []string
}

// TestCommand is how the tests of a folder are run.
type TestCommand struct {
	Folder  string `json:"folder"`
	Command string `json:"command"`
}
