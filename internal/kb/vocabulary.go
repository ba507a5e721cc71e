// Package kb is the vocabulary that every other package shares: the kinds of
// entity, fact and relation, and the form of keys. It does no I/O.
package kb

// EntityType says what an entity is. The values are rows of the entity_type table.
type EntityType string

// The entity types.
const (
	Spec       EntityType = "spec"
	Rule       EntityType = "rule"
	Diagnostic EntityType = "diagnostic"
	Package    EntityType = "package"
	Module     EntityType = "module"
	Symbol     EntityType = "symbol"
	Test       EntityType = "test"
	Decision   EntityType = "decision"
	Invariant  EntityType = "invariant"
	Derived    EntityType = "derived"
	Document   EntityType = "document"
	Section    EntityType = "section"
	Query      EntityType = "query"
	Table      EntityType = "table"
	Column     EntityType = "column"
)

// EntityTypes lists the entity types in the order of their ids.
var EntityTypes = []EntityType{
	Spec, Rule, Diagnostic, Package, Module, Symbol, Test, Decision, Invariant, Derived,
	Document, Section, Query, Table, Column,
}

// FactType says what a fact tells. The values are rows of the fact_type table.
type FactType string

// The fact types.
const (
	Summary           FactType = "summary"
	Signature         FactType = "signature"
	RuleDefinition    FactType = "rule_definition"
	DiagnosticMapping FactType = "diagnostic_mapping"
	Dependency        FactType = "dependency"
	TestAssertion     FactType = "test_assertion"
	Behavior          FactType = "behavior"
	// Constraint and Advice are what a policy says must be done, and should be.
	Constraint FactType = "constraint"
	Advice     FactType = "convention"
)

// FactTypes lists the fact types in the order of their ids.
var FactTypes = []FactType{
	Summary,
	Signature,
	RuleDefinition,
	DiagnosticMapping,
	Dependency,
	TestAssertion,
	Behavior,
	Constraint,
	Advice,
}

// RelationType says how two entities are connected. The values are rows of the relation_type table.
type RelationType string

// The relation types.
const (
	DependsOn   RelationType = "depends_on"
	Implements  RelationType = "implements"
	Tests       RelationType = "tests"
	Triggers    RelationType = "triggers"
	RelatesTo   RelationType = "relates_to"
	DerivesFrom RelationType = "derives_from"
	RenamedTo   RelationType = "renamed_to"
)

// RelationTypes lists the relation types in the order of their ids.
var RelationTypes = []RelationType{DependsOn, Implements, Tests, Triggers, RelatesTo, DerivesFrom, RenamedTo}

// Strength says how firm a relation is. The values are rows of the strength_type table.
type Strength string

// The strengths, firmest first.
const (
	Contract       Strength = "contract"       // a person declared it
	Implementation Strength = "implementation" // code does it
	Convention     Strength = "convention"     // naming shows it
	Reference      Strength = "reference"      // it is mentioned
)

// Strengths lists the strengths in the order of their ids.
var Strengths = []Strength{Contract, Implementation, Convention, Reference}

// Via is the finer kind of a relation.
type Via string

// The finer kinds of depends_on and tests.
const (
	ViaImport     Via = "import"
	ViaReexport   Via = "reexport"
	ViaCall       Via = "call"
	ViaNew        Via = "new"
	ViaType       Via = "type"
	ViaUse        Via = "use"
	ViaExtends    Via = "extends"
	ViaImplements Via = "implements"
	ViaOverrides  Via = "overrides"
	ViaManifest   Via = "manifest"
)

// The finer kinds of what wires a program together.
const (
	ViaRoute   Via = "route"
	ViaInject  Via = "inject"
	ViaProvide Via = "provide"
	ViaRequest Via = "request"
	// ViaRegister leads from a function to the object with which its decorator registers it.
	ViaRegister Via = "register"
	// ViaLoad leads to a module that a runner, a framework or the language loads with the source, which does not name it.
	ViaLoad Via = "load"
)

// The finer kinds of the relations of documents, and of code to them.
const (
	ViaTag        Via = "tag"
	ViaTitle      Via = "title"
	ViaDiagnostic Via = "diagnostic"
	ViaConstant   Via = "constant" // it is a diagnostic code under another name, so its users emit or expect it
	ViaName       Via = "name"
	ViaMention    Via = "mention"
	ViaLink       Via = "link"
	ViaDeclares   Via = "declares"
	ViaCovers     Via = "covers"
	ViaSupersedes Via = "supersedes"
	// ViaTask is a link that a task of a spec makes, by naming a rule or a file.
	ViaTask Via = "task"
	// ViaCandidate leads to each of several rules that one ID may mean.
	ViaCandidate Via = "candidate"
	// ViaProposal leads from a rule to an open change that would modify, rename or remove it.
	ViaProposal Via = "proposal"
	// ViaScenario leads from a scenario as a test to itself as a rule, and ViaStep to the code that defines one of its steps.
	ViaScenario Via = "scenario"
	ViaStep     Via = "step"
)

// The finer kinds of the use of a table.
const (
	ViaRead       Via = "read"
	ViaWrite      Via = "write"
	ViaAlter      Via = "alter"
	ViaReferences Via = "references"
	// ViaMaps leads from a model to its table, and from a field to its column.
	ViaMaps Via = "maps"
)

// UnknownTable is the reason of a possible use of a column.
const UnknownTable = "its table cannot be told"

// ColumnFact and ConstraintFact begin the keys of the facts of a table, and of a statement that alters one.
const ColumnFact, ConstraintFact = "column:", "constraint:"

// Fault says what is wrong with an unresolved reference that is not one of code.
type Fault string

// The faults.
const (
	UnknownTag     Fault = "unknown_tag"
	BrokenLink     Fault = "broken_link"
	UnreadableSpec Fault = "unreadable_spec"
	ModelMismatch  Fault = "model_mismatch"
)

// NothingRecognised is the reason given for a spec file that declares nothing.
const NothingRecognised = "line 1: this is a spec file, but no spec ID, rule table or requirement was recognised in it"

// SourceKind says what sort of file declares an entity.
type SourceKind string

// The source kinds.
const (
	SourceSpec   SourceKind = "spec"
	SourceCode   SourceKind = "code"
	SourceTest   SourceKind = "test"
	SourceConfig SourceKind = "config"
	SourceDoc    SourceKind = "doc"
)

// FileStatus says what the index holds for a file.
type FileStatus string

// The file statuses. Every one but Indexed and Deleted comes with a reason.
const (
	Indexed FileStatus = "indexed"
	Partial FileStatus = "partial" // syntax errors: the graph has what the parser recovered
	Failed  FileStatus = "failed"  // unreadable or unparsable: the graph keeps the last good facts
	Skipped FileStatus = "skipped" // left out on purpose
	Deleted FileStatus = "deleted" // gone; the row stays for its tombstones
)

// InGraph reports whether a file with the status may have entities. The empty status is that of an unknown file.
func (s FileStatus) InGraph() bool { return s != "" && s != Skipped && s != Deleted }

// SkipCause says why a file is skipped for what it is, whatever it holds. It is empty for any other file.
type SkipCause string

// The causes.
const (
	Excluded SkipCause = "excluded"  // by the configuration
	NoParser SkipCause = "no_parser" // no enabled parser reads its kind
	Link     SkipCause = "link"
)

// RouteFact begins the key of the fact of an HTTP route. The method and the path follow.
const RouteFact = "route:"

// ComputedImport is the name of an unresolved reference that loads a module chosen at run time.
const ComputedImport = "import()"

// ComputedRequest is the name of an unresolved reference by which a test asks for an address that is not known.
const ComputedRequest = "request()"

// NoRoute is the reason of a request whose address is known, and leads nowhere.
const NoRoute = "no route serves this address"

// The usual reasons why the use of a member is only possible.
const (
	UnknownReceiver = "the type of the receiver is not known"
	UnknownMember   = "the type of the receiver is not known to have this member"
)

// Doubts lists those reasons in the order of their numbers in the database.
var Doubts = []string{UnknownReceiver, UnknownMember}
