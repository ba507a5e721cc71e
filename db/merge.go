package db

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/disk"
)

// MergedWorkspace is a workspace that Merge copied, and the file that it came from.
type MergedWorkspace struct {
	Workspace
	From string
}

// Merge combines the workspaces of the inputs, and of out if it exists, in the file out. Where several hold
// one workspace, the last input wins. The inputs are only read, and out is replaced whole or not at all.
func Merge(ctx context.Context, schema, out string, inputs []string) (merged []MergedWorkspace, err error) {
	target := &DB{options: Options{Path: out}}
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return nil, err
	}
	err = withLock(out+"-merge.lock", func() error {
		sources := inputs
		if !target.Missing() {
			sources = append([]string{out}, inputs...)
		}
		fresh := out + "-new"
		removeAll(fresh)
		defer removeAll(fresh)
		if err := initialise(fresh, schema, "DELETE"); err != nil {
			return err
		}
		if merged, err = mergeInto(ctx, schema, fresh, sources, len(sources) > len(inputs)); err != nil {
			return err
		}
		return disk.Rename(fresh, out)
	})
	if err != nil {
		return nil, failure(ctx, "merge into "+out, err)
	}
	return merged, nil
}

func mergeInto(
	ctx context.Context,
	schema, path string,
	sources []string,
	firstIsOut bool,
) (merged []MergedWorkspace, err error) {
	c, err := connect(path, "mode=rw")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.rollback(), c.close()) }()
	c.sqlite.SetInterrupt(ctx)
	c.setSetting("merged", 1)
	// Going backward, the first copy of a workspace that is met is the one to keep.
	for i := len(sources) - 1; i >= 0 && c.err == nil; i-- {
		source, err := Open(Options{Path: sources[i], Schema: schema, ReadOnly: true})
		if err != nil {
			return nil, err
		}
		defer func() { _ = source.Close() }() // it was only read, and may be a copy that must last until then
		uri := fileURI(source.openPath(), source.uri)
		isMerged := source.Merged()
		if i == 0 && firstIsOut && !isMerged {
			return nil, errors.New(
				"it is a workspace's own database, not a merged one, and was left untouched; the output comes first: merge OUT IN…",
			)
		}
		c.exec(`ATTACH ? AS input`, uri)
		c.exec(`BEGIN`)
		if !isMerged && c.text(`SELECT value FROM input.meta WHERE key = 'scan_owed'`) != "0" && c.err == nil {
			return nil, fmt.Errorf("%s is in the middle of a scan; run index on its workspace first", sources[i])
		}
		for _, w := range collect(c, `SELECT id, hostname, repo_root FROM input.workspace WHERE id NOT IN (SELECT id FROM main.workspace) ORDER BY id`, scanWorkspace) {
			copyWorkspace(c, w.ID)
			merged = append(merged, MergedWorkspace{Workspace: w, From: sources[i]})
		}
		c.exec(`COMMIT`)
		c.script(`DETACH input`)
	}
	return merged, nil
}

const ofOwnFile = `file_id IN (SELECT id FROM input.file WHERE workspace_id = :w)`

// copies lists what is copied of each table: its rows that belong to the workspace :w, with each id moved
// past those in use by an offset such as :entity.
var copies = []struct{ table, columns, where string }{
	{table: "workspace", columns: `*`, where: `id = :w`},
	{
		table:   "file",
		columns: `id + :file, workspace_id, path, content_hash, status, reason, cause, size, mtime_ns, ctime_ns, inode, checked_ns, bucket`,
		where:   `workspace_id = :w`,
	},
	{
		table: "entity",
		columns: `id + :entity, workspace_id, entity_key, entity_type_id, name, parent_id + :entity, file_id + :file, line, summary, meta,
		kind, traits, details, content_hash, hints, is_deleted, last_seen_run + :sync_run, created_at, updated_at, own_hash,
		code_hash`,
		where: `workspace_id = :w`,
	},
	{
		table:   "span",
		columns: `entity_id + :entity, file_id + :file, ordinal, id + :span, kind, span_start, span_end, line_start, line_end, file_hash`,
		where:   `entity_id IN own`,
	},
	{
		table:   "own_fact",
		columns: `id + :own_fact, entity_id + :entity, fact_type_id, fact_key, payload_text, payload_json, content_hash, file_id + :file, lines`,
		where:   `entity_id IN own`,
	},
	{
		table: "relation",
		columns: `id + :relation, src_entity_id + :entity, dst_entity_id + :entity, relation_type_id, strength_type_id, via, line, flags,
		several_lines, written, nth`,
		where: `src_entity_id IN own`,
	},
	{
		table:   "site",
		columns: `file_id + :file, ordinal, src_entity_id + :entity, dst_entity_id + :entity, via, lines`,
		where:   `src_entity_id IN own`,
	},
	{
		table:   "route",
		columns: `file_id + :file, ordinal, owner, line, router, method, path, name, targets, scope`,
		where:   ofOwnFile,
	},
	{table: "entry_point", columns: `entity_key, file_id + :file, reason, extent, is_foreign`, where: ofOwnFile},
	{
		table: "unresolved",
		columns: `file_id + :file, ordinal, entity_id + :entity, name, lines, doubt, other_reason, possible, fault, ghost_id + :entity,
		missing_run + :sync_run`,
		where: `entity_id IN own`,
	},
	{
		table:   "sync_run",
		columns: `id + :sync_run, workspace_id, "trigger", status, started_at, finished_at, stats, errors`,
		where:   `workspace_id = :w`,
	},
	// The event of a purged entity must not come to point at another.
	{
		table: "event",
		columns: `NULL, run_id + :sync_run, iif(entity_id IN own, entity_id + :entity, 0), purged_key, action, prev_content_hash,
		new_content_hash, created_at`,
		where: `run_id IN (SELECT id FROM input.sync_run WHERE workspace_id = :w) ORDER BY id`,
	},
	{table: "embedded", columns: `entity_id + :entity, model, content_hash, text_hash`, where: `entity_id IN own`},
	{
		table:   "vector",
		columns: `*`,
		where:   `(model, text_hash) IN (SELECT model, text_hash FROM input.embedded WHERE entity_id IN own) ON CONFLICT DO NOTHING`,
	},
	{table: "validation", columns: `*`, where: `workspace_id = :w`},
	{table: "document_read", columns: `*`, where: `workspace_id = :w`},
	{
		table:   "snapshot",
		columns: `run_id + :sync_run, workspace_id, structure_hash, decision_hash, composite_hash, created_at`,
		where:   `workspace_id = :w`,
	},
	{
		table:   "entity_fts (rowid, name, path, facts, body)",
		columns: `rowid + :entity, name, path, facts, body`,
		where:   `+rowid IN own`,
	},
}

func copyWorkspace(c *conn, id string) {
	var pairs []string
	for _, numbered := range []struct{ table, own string }{
		{table: "file", own: "workspace_id = ?1"}, {table: "entity", own: "workspace_id = ?1"}, {table: "sync_run", own: "workspace_id = ?1"},
		{table: "own_fact", own: "entity_id IN own"}, {table: "relation", own: "src_entity_id IN own"},
		{table: "span", own: "entity_id IN own"},
	} {
		last := c.int(`SELECT max(id) FROM main.` + numbered.table)
		if numbered.table == "relation" {
			last = max(last, firstRelationID()) // past every id that an earlier merge gave out
		}
		lowest := c.int(ownEntities+`SELECT min(id) FROM input.`+numbered.table+` WHERE `+numbered.own, id)
		pairs = append(pairs, ":"+numbered.table, fmt.Sprintf("(%d)", last+1-lowest))
	}
	offsets := strings.NewReplacer(append(pairs, ":w", "?1")...)
	for _, t := range copies {
		from, _, _ := strings.Cut(t.table, " ")
		c.exec(
			ownEntities+offsets.Replace(`INSERT INTO main.`+t.table+` SELECT `+t.columns+` FROM input.`+from+` WHERE `+t.where),
			id,
		)
	}
}

const ownEntities = `WITH own AS (SELECT id FROM input.entity WHERE workspace_id = ?1) `
