package sync_test

import "testing"

// specKinds are the files of the formats of specs, and the code that cites them.
var specKinds = []kind{
	{path: "openspec/«specs¦changes/x/specs¦changes/archive/y/specs»/$file/spec.md", lines: []string{
		"## «ADDED¦MODIFIED¦REMOVED» Requirements", "### Requirement: $class\nIt SHALL `$value`.", "#### Scenario: $member",
	}},
	{path: ".kiro/specs/$file/requirements.md", lines: []string{"### «Requirement¦需求» «1¦2»\n\n1. one\n2. two"}},
	{path: "specs/00«1-a¦2-b»/spec.md", lines: []string{"- **FR-00«1¦2»**: It MUST $member."}},
	{path: "«.kiro/specs/$file¦specs/001-a»/tasks.md", lines: []string{
		"- [«x¦ »] Write «src/¦»$file.ts for FR-001\n  - _Requirements: «1.1¦2.2»_",
	}},
	{path: "«¦src/»$file.ts", lines: []string{
		"// Requirements: «1.1¦2.2»\nexport function $value() {}",
		"// «FR-001¦specs/001-a¦@implements a/$class¦@implements SYS001»\nexport class $class {}",
		"app.get('$address', $value)",
	}},
	{path: "features/steps/$file.ts", lines: []string{"Given('«a {int}¦b»', () => $value())"}},
	{path: "features/$file.feature", whole: true, lines: []string{
		"Feature: F\n  «@FR-001¦»\n  Scenario: $member\n    Given «a 1¦b¦c»\n",
	}},
	{
		path:  "«¦src/»openapi.yaml",
		whole: true,
		lines: []string{"openapi: 3.0.0\npaths:\n  $address:\n    «get¦post»: {}\n"},
	},
	{path: "reqs/«SYS¦LOW»00«1¦2».yml", whole: true, lines: []string{
		"level: 1\ntext: $member\nlinks: [«SYS001¦SYS002¦»]\nreferences: [{path: $file.ts}]\n",
	}},
	{path: "AGENTS.md", lines: []string{"- `$value` «MUST¦SHOULD» stay."}},
}

func TestTheLiveGraphOfSpecsEqualsAFreshIndex(t *testing.T) { keepsEqualToAFreshIndex(t, specKinds) }
