// Package review keeps notes and review cycles as JSON files, and finds again the text that a note is about.
// It never guesses: a note is attached only where no other text could be meant. It knows nothing of the graph.
package review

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

// Header begins every record.
type Header struct {
	SchemaVersion int    `json:"schemaVersion"`
	ID            string `json:"id"`
	CreatedAt     string `json:"createdAt"`

	// path and stored are where it was read from, and what was there.
	path   string
	stored []byte
}

func (h *Header) header() *Header { return h }

// NewHeader begins a record with a UUIDv7, so that ids sort by time and two branches never draw the same.
func NewHeader() Header {
	return Header{SchemaVersion: SchemaVersion, ID: uuid.Must(uuid.NewV7()).String(), CreatedAt: Now()}
}

// Now returns the time as records have it.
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
	// Scope is a file or a folder; empty, the workspace. Unless Fixed, each open note in it joins the cycle.
	Scope         string   `json:"scope"`
	Fixed         bool     `json:"fixed,omitempty"`
	AnnotationIDs []string `json:"annotationIds"`
	BaseSnapshot  Snapshot `json:"baseSnapshot"`
	BundleIDs     []string `json:"bundleIds"`
	RevisionIDs   []string `json:"revisionIds"`
	ClosedAt      string   `json:"closedAt,omitempty"`
}

// Snapshot holds the SHA-256 of files by their paths. Hash is that of the whole.
type Snapshot struct {
	Hash  string            `json:"hash"`
	Files map[string]string `json:"files"`
}

// BundleMeta describes a bundle, and holds all of it that is not the same whenever it is made.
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

// Checksums are those of a bundle's two forms.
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

// Settings is what is read of config.json, which is never written.
type Settings struct {
	Header
	PlanRoot string `json:"planRoot"`
	Author   struct {
		Name string `json:"name"`
	} `json:"author"`
}
