// Package notefiles reads and encodes review notes and cycles, which are JSON files, and finds the text that a note is
// about again after edits. It never guesses: a note is attached only where no other text could be meant. It never
// writes a file, and knows nothing of the graph.
package notefiles

import (
	"time"

	"github.com/google/uuid"
)

// SchemaVersion is that of every file that this program writes, and the newest that it reads.
const SchemaVersion = 1

// The statuses of notes and cycles.
const (
	Open     = "open"
	Resolved = "resolved"
	Closed   = "closed"
)

// Header holds the fields that every record begins with.
type Header struct {
	SchemaVersion int    `json:"schemaVersion"`
	ID            string `json:"id"`
	CreatedAt     string `json:"createdAt"`

	// path is the file that the record was read from, and stored is that file's content. Both are empty for a new
	// record.
	path   string
	stored []byte
}

func (h *Header) header() *Header { return h }

// NewHeader returns the header of a new record. Its ID is a UUIDv7, so IDs sort by time and do not collide between git
// branches.
func NewHeader() Header {
	return Header{SchemaVersion: SchemaVersion, ID: uuid.Must(uuid.NewV7()).String(), CreatedAt: Now()}
}

// Now returns the current time in the format of records.
func Now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

// Note is a remark on some text.
type Note struct {
	Header
	UpdatedAt string `json:"updatedAt"`
	Author    string `json:"author,omitempty"`
	Status    string `json:"status"`
	// ResolvedBy is the id of a revision.
	ResolvedBy string   `json:"resolvedBy,omitempty"`
	Body       string   `json:"body"`
	Anchor     Anchor   `json:"anchor"`
	Deleted    Deletion `json:"deleted"`
}

// Deletion says whether a note is in the trash.
type Deletion struct {
	IsDeleted bool   `json:"isDeleted"`
	DeletedAt string `json:"deletedAt,omitempty"`
}

// Cycle is one round of review.
type Cycle struct {
	Header
	Title  string `json:"title"`
	Status string `json:"status"`
	// Scope is a file or a folder, or empty for the whole workspace. Every open note in it joins the cycle, unless
	// Fixed says that the cycle was started with a list of notes.
	Scope         string   `json:"scope"`
	Fixed         bool     `json:"fixed,omitempty"`
	AnnotationIDs []string `json:"annotationIds"`
	BaseSnapshot  Snapshot `json:"baseSnapshot"`
	BundleIDs     []string `json:"bundleIds"`
	RevisionIDs   []string `json:"revisionIds"`
	ClosedAt      string   `json:"closedAt,omitempty"`
}

// Snapshot maps the paths of files to the SHA-256 of their content. Hash is the hash of that whole map.
type Snapshot struct {
	Hash  string            `json:"hash"`
	Files map[string]string `json:"files"`
}

// BundleMeta describes a Bundle. It holds what differs each time that one is made, such as the ID and the time.
type BundleMeta struct {
	Header
	CycleID string `json:"cycleId"`
	Files   struct {
		Prompt string `json:"prompt"`
		JSON   string `json:"json"`
	} `json:"files"`
	Order         string   `json:"order"`
	AnnotationIDs []string `json:"annotationIds"`
	// Checksums holds the SHA-256 of each of the files.
	Checksums Checksums `json:"checksums"`
}

// Checksums holds the SHA-256 of a bundle's Markdown prompt and of its JSON.
type Checksums struct {
	Prompt string `json:"prompt"`
	JSON   string `json:"json"`
}

// Revision is what changed in the files of a cycle since its base.
type Revision struct {
	Header
	CycleID     string        `json:"cycleId"`
	Base        string        `json:"base"`
	Head        string        `json:"head"`
	Patch       string        `json:"patch"`
	Files       []ChangedFile `json:"files"`
	Suggestions []Suggestion  `json:"suggestions"`
	// NotInBase names the noted files whose edits the patch lacks.
	NotInBase []string `json:"notInBase,omitempty"`
}

// ChangedFile counts the lines of a patch for one file.
type ChangedFile struct {
	File    string `json:"file"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// Suggestion says that a revision may answer a note.
type Suggestion struct {
	AnnotationID string `json:"annotationId"`
	// Confidence is "high" if its own passage changed, and "low" if only lines near it did.
	Confidence string `json:"confidence"`
	Reason     string `json:"reason"`
}

// Settings is the part of .planote/config.json that is read. That file is never written.
type Settings struct {
	Header
	PlanRoot string `json:"planRoot"`
	Author   struct {
		Name string `json:"name"`
	} `json:"author"`
}
