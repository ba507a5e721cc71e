package kb

// Kind is the finer sort of an entity, in the words of its language: "function", "class", "suite", "view".
// It is for people. Later stages decide by Traits, apart from the few kinds named here.
type Kind string

// The kinds that mean the same in every parser that has them.
const (
	KindClass Kind = "class"
	KindTable Kind = "table" // as opposed to a view
	// These are the specs and rules of formats other than Markdown, and an open change to some rules.
	KindFeature   Kind = "feature"
	KindScenario  Kind = "scenario"
	KindAPI       Kind = "api"
	KindOperation Kind = "operation"
	KindItems     Kind = "items" // a spec with a file for each rule
	KindChange    Kind = "change"
	KindSelect    Kind = "select" // a query that only reads
)

// Traits are what the stages after parsing need to know of an entity, whatever its language.
// They are stored as bits, so a released trait keeps its place.
type Traits uint32

// The traits.
const (
	// Exported says that other files can name it.
	Exported Traits = 1 << iota
	// Erased says that it exists only for the type checker. Its members do not repeat this.
	Erased
	// Constructs marks a member that runs when its class is instantiated.
	Constructs
	// RunsAtLoad marks a top-level symbol with an initialiser, which runs when its module loads.
	RunsAtLoad
	// Suite marks a test that groups other tests.
	Suite
	// NeverRuns marks a test that does not run: skipped, or still to do.
	NeverRuns
	// UsesUnknown marks a module in a language whose uses are not worked out.
	UsesUnknown
	// HoldsData marks a field, a variable or a constant.
	HoldsData
	Deprecated
	// Named marks a query to which its author gave a name.
	Named
	// DesignDocument marks a document that has a marker of a design document.
	DesignDocument
	// Calls marks data whose initialiser is a call, which may do more than give a value.
	Calls
)

// Has reports whether any of some traits is set.
func (t Traits) Has(traits Traits) bool { return t&traits != 0 }

// Informative is the status of a rule that asks for nothing, such as a heading among items.
const Informative = "informative"

// Details are the typed attributes that only a few types of entity have.
type Details struct {
	// Status is that of a spec, a rule or a decision, as written.
	Status string `json:"status,omitempty"`
	// Hash names the present text of a rule.
	Hash string `json:"hash,omitempty"`
	// Revision and Needs are those of an OpenFastTrace item.
	Revision string   `json:"revision,omitempty"`
	Needs    []string `json:"needs,omitempty"`
	// Route is the method and the path of an operation, and Base the path that its server puts before that.
	Route string `json:"route,omitempty"`
	Base  string `json:"base,omitempty"`
	// Class says how many joins a query has.
	Class string `json:"class,omitempty"`
	// Was is the former name of a table.
	Was string `json:"was,omitempty"`
	// Partial says why a table may have other columns than those that are known.
	Partial string `json:"partial,omitempty"`
}

// IsZero reports whether no attribute is set.
func (d Details) IsZero() bool {
	return d.Status == "" && d.Hash == "" && d.Revision == "" && len(d.Needs) == 0 && d.Class == "" && d.Was == "" &&
		d.Route == "" &&
		d.Partial == ""
}

// Extent says how much of an entity is an entry point, and so is used from outside the graph.
type Extent string

// The extents.
const (
	Itself Extent = "itself"
	// Members are those of a value that is handed on, which is itself used in plain sight.
	Members Extent = "members"
	// Whole is the entity with all that it exports, and the members of that.
	Whole Extent = "whole"
)

// Policy is the payload of a fact that says what must or should be done.
type Policy struct {
	// Names are what the statement writes as code or as a path.
	Names []string `json:"names,omitempty"`
}
