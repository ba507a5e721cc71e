package parsers

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
)

// A Resolver links the references of one language. A Parser that is also a Resolver
// is registered as both. It is called from many goroutines at once and keeps no
// state: whatever it remembers goes through Host.Memo.
type Resolver interface {
	// Language is the key under which parsers store references for this resolver.
	Language() string
	// Link adds the relations of one file to out. Its result may depend only on
	// its arguments and on the host's answers.
	Link(path string, references []byte, host Host, out *Links) error
}

// Host is a Resolver's only view of the workspace. It records every look-up, misses
// included, and the file is linked again when one would be answered differently.
// A Host serves one call of Link. Nothing that it returns may be modified.
type Host interface {
	// Exists reports whether the scan found a file at path, parsed or not.
	Exists(path string) bool
	// Present reports whether anything is at a path under the root, even a folder or an ignored file. It reads nothing.
	Present(path string) bool
	// FilesUnder returns the sorted paths of the files that the scan found below a folder, at any depth. The root is ".".
	FilesUnder(folder string) []string
	// Entry returns one entry of a file's interface, or nil.
	Entry(path, name string) []byte
	// WithEntry returns the indexes of those among many files that have an entry, in order.
	// It costs no more for many files than for few, if the same FileSet is passed each time.
	WithEntry(among *FileSet, name string) []int
	// Providers returns the sorted paths of the files that provide a name.
	Providers(name string) []string
	// HasEntity reports whether a file declares an entity with this key.
	HasEntity(key string) bool
	// Read returns the decoded text of a small settings file anywhere under the root,
	// even an ignored one. ok is false when there is no such regular file.
	Read(path string) (text string, ok bool)
	// Memo returns compute's result, shared by key among all the files of a run, and counts
	// the look-ups that compute made as the caller's. compute must be a function of the key and
	// of this host's answers alone. The value must hold no Host, and must not be modified afterwards.
	// A key that is reached again while it is being computed gives nil. A result that met
	// such a cycle is not shared, so the graph does not depend on the order in which files are linked.
	Memo(key string, compute func() any) any
}

// FileSet holds the paths of files in which many names are sought. It must not change.
type FileSet struct{ Paths []string }

// Memo is Host.Memo with a type. A cycle gives the zero value.
func Memo[T any](host Host, key string, compute func() T) T {
	value, _ := host.Memo(key, func() any { return compute() }).(T)
	return value
}

// Links collects what the resolvers of one file found, in any order. Repeats are merged.
type Links struct {
	// Container is the key of the package that holds the file's module or document, if any.
	Container  string
	Edges      []Edge
	Unresolved []Unresolved
	// Explained has the offsets of the names that are proven to mean no entity but those that their edges lead to.
	// A name without an edge means something outside the workspace, or something that is no entity.
	Explained []int
	// Routes need no File or Scope.
	Routes []route.Route
	Wiring
}

// Edge is one occurrence of a relation. Its evidence is made from Name and Line.
type Edge struct {
	// Src is an entity that the linked file declares. An edge from an entity to itself is always SiteOnly.
	Src, Dst string
	Type     kb.RelationType
	Strength kb.Strength
	Via      kb.Via
	// Name is the reference as written: "./tax.js", "tax", "api.load".
	Name string
	Line int
	// SiteOnly says that the line names Dst without depending on it, as an import clause does.
	// It gives a site and no relation.
	SiteOnly bool
	// External says that Dst is a package from outside the workspace, which exists for as long as an edge leads to it.
	External bool
	// TypeOnly says that the reference is erased before the code runs.
	TypeOnly bool
	// Dynamic says that a module is loaded on demand rather than with the file.
	Dynamic bool
	// SideEffect says that a module is loaded only for what loading it does.
	SideEffect bool
	// Pinned says that a tag holds the hash of its rule's current text.
	// Outdated says that it holds another hash or revision.
	Pinned, Outdated bool
}

// Unresolved is one occurrence of a reference that leads nowhere that the index knows.
type Unresolved struct {
	Src string
	// Name is the reference as written, as in Edge. For a possible use it is the member's name alone.
	Name   string
	Line   int
	Reason string
	// Possible marks the use of a member on a receiver of unknown type: any member of that name may be meant.
	Possible bool
	// Missing says that the place where the name must be declared is in the workspace, and lacks it.
	Missing bool
	// Fault classifies a broken reference in a document or a spec tag. It is empty for a reference in code.
	Fault kb.Fault
}
