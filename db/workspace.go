package db

import (
	"crypto/sha256"
	"encoding/hex"
)

// Workspace is one indexed folder on one host.
type Workspace struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	Root     string `json:"root"`
}

// NewWorkspace returns the workspace of an absolute root on a host.
func NewWorkspace(hostname, root string) Workspace {
	sum := sha256.Sum256([]byte(hostname + root))
	return Workspace{ID: hex.EncodeToString(sum[:8]), Hostname: hostname, Root: root}
}

// Workspaces lists the workspaces of the file: none before the first run, several in a merged file.
func (r *Reader) Workspaces() []Workspace {
	return collect(r.c, `SELECT id, hostname, repo_root FROM workspace ORDER BY id`, scanWorkspace)
}

func scanWorkspace(s row) Workspace {
	return Workspace{ID: s.ColumnText(0), Hostname: s.ColumnText(1), Root: s.ColumnText(2)}
}

// WorkspaceID returns the id of the workspace that r reads.
func (r *Reader) WorkspaceID() string { return r.workspace }

// In returns a reader of another workspace in the same state of the file.
func (r *Reader) In(workspace string) *Reader {
	return &Reader{c: r.c, workspace: workspace, profiles: r.profiles, filters: r.filters}
}

// LastPath returns where the database file was when it was bound to its workspace.
func (r *Reader) LastPath() string { return r.c.setting("path") }

// tablesOfWorkspace asks the schema, so that no new table can be forgotten.
const tablesOfWorkspace = `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
	WHERE t.type = 'table' AND c.name = 'workspace_id' ORDER BY 1`

// Bind makes w the database's workspace. Rows stored under another id follow, as when the folder was moved.
func (t *Tx) Bind(w Workspace, databasePath string) {
	if t.LastPath() != databasePath {
		t.c.setSetting("path", databasePath)
	}
	switch t.workspace {
	case w.ID:
		return
	case "":
		t.c.exec(`INSERT INTO workspace VALUES (?, ?, ?, ?)`, w.ID, w.Hostname, w.Root, t.now)
	default:
		t.c.exec(`UPDATE workspace SET id = ?, hostname = ?, repo_root = ?`, w.ID, w.Hostname, w.Root)
		for _, table := range collect(t.c, tablesOfWorkspace, firstText) {
			t.c.exec(`UPDATE `+table+` SET workspace_id = ?`, w.ID)
		}
	}
	t.workspace = w.ID
	t.SetScanOwed(true)
}

// State is what every process on a database can know about how current it is.
type State struct {
	// Fingerprint identifies the program and the configuration that derived the graph.
	Fingerprint string
	// ScanOwed is set from the start of a long run until a run finishes, so also after a crash.
	ScanOwed bool
	// Dirty lists paths known to have changed on disk.
	Dirty []string
}

// State returns how current the database is.
func (r *Reader) State() State {
	return State{
		Fingerprint: r.c.setting("fingerprint"),
		ScanOwed:    r.c.setting("scan_owed") != "0",
		Dirty:       collect(r.c, `SELECT path FROM dirty`, firstText),
	}
}

// SetFingerprint records what derives the graph from now on.
func (t *Tx) SetFingerprint(fingerprint string) { t.c.setSetting("fingerprint", fingerprint) }

// SetScanOwed records whether the whole tree must be scanned before the graph can be trusted.
func (t *Tx) SetScanOwed(owed bool) { t.c.setSetting("scan_owed", owed) }

// MarkDirty tells every process that these paths changed on disk.
func (t *Tx) MarkDirty(paths []string) {
	for _, path := range paths {
		t.c.exec(`INSERT OR IGNORE INTO dirty VALUES (?)`, path)
	}
}

// ClearDirty forgets the dirty paths. A run calls it before it reads them from disk, so a later mark is never lost.
func (t *Tx) ClearDirty() { t.c.exec(`DELETE FROM dirty WHERE true`) }
