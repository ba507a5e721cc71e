package db

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/secret"
)

// formatVersion is that of schema.sql.
const formatVersion = 2

// fromFormat1 gives, by table, the columns that format 1 lacks, each as an expression on the old row.
// Format 1 kept kinds, traits and flags as JSON. A merged file has no tree to derive them from again.
var fromFormat1 = map[string]map[string]string{
	"file": {
		"cause": `CASE WHEN status <> 'skipped' THEN NULL WHEN reason GLOB 'excluded *' THEN 'excluded'
			WHEN reason GLOB 'no parser *' THEN 'no_parser' WHEN reason GLOB 'a symbolic link*' THEN 'link' END`,
	},
	"entity": {
		"kind": `meta ->> 'kind'`,
		"traits": bits(map[kb.Traits]string{
			kb.Exported:   `meta ->> 'exported'`,
			kb.Erased:     `meta ->> 'kind' IN ('interface', 'type')`,
			kb.Constructs: `meta ->> 'kind' = 'constructor'`,
			kb.RunsAtLoad: `entity_type_id = {symbol} AND meta ->> 'kind' NOT IN ('function', 'class', 'component', 'interface', 'type')
				AND (SELECT entity_type_id FROM old_entity owner WHERE owner.id = old.parent_id) = {module}`,
			kb.Suite:          `meta ->> 'kind' = 'suite'`,
			kb.NeverRuns:      `meta ->> 'skipped' OR meta ->> 'todo'`,
			kb.UsesUnknown:    `meta ->> 'usesUnknown'`,
			kb.HoldsData:      `meta ->> 'kind' IN ('property', 'field', 'attribute', 'variable', 'var', 'const', 'constant', 'enum-member')`,
			kb.Deprecated:     `instr(meta, '"deprecated":true')`,
			kb.Named:          `meta ->> 'named'`,
			kb.DesignDocument: `meta ->> 'design'`,
		}),
		"details": `nullif(json_patch('{}', json_object('status', nullif(meta ->> 'status', ''), 'hash', meta ->> 'hash',
			'revision', meta ->> 'revision', 'needs', meta -> 'needs', 'class', meta ->> 'class', 'was', meta ->> 'was')), '{}')`,
	},
	"relation": {
		"flags": bits(map[RelationFlags]string{
			TypeOnly:   `meta ->> 'typeOnly'`,
			Dynamic:    `meta ->> 'dynamic'`,
			SideEffect: `meta ->> 'sideEffect'`,
			Pinned:     `meta ->> 'pinned'`,
			Outdated:   `meta ->> 'outdated'`,
			carriesChange: `relation_type_id <> {renamed_to} AND (relation_type_id <> {relates_to} OR via = 'tag')
				AND strength_type_id <= 2 AND via <> 'route'`,
			fromModule: `relation_type_id <> {renamed_to} AND (SELECT entity_type_id FROM old_entity WHERE id = src_entity_id) = {module}`,
			toModule:   `relation_type_id <> {renamed_to} AND (SELECT entity_type_id FROM old_entity WHERE id = dst_entity_id) = {module}`,
		}),
		"several_lines": ofEvidence(`iif(instr(lines, ','), lines, NULL)`),
		"written": ofEvidence(`iif(relation_type_id = {renamed_to}, payload_text,
			nullif(` + writtenName + `, (SELECT name FROM old_entity WHERE id = dst_entity_id)))`),
		"nth": ofEvidence(`nullif(CAST(substr(fact_key, 1 + length(
			'dependency:' || iif(via IN ('import', 'manifest'), '', via || ':') || ` + writtenName + ` || '~')) AS INTEGER), 0)`),
	},
	"span": {"file_hash": `content_hash`},
	"event": {
		"purged_key": `nullif(entity_key, (SELECT entity_key FROM old_entity WHERE id = old.entity_id))`,
	},
	"unresolved": {
		"doubt":        doubtOfReason,
		"other_reason": `iif(` + doubtOfReason + `, NULL, reason)`,
	},
}

const (
	// writtenName is the text of evidence without its verb.
	writtenName   = `substr(payload_text, instr(payload_text, ' ') + 1)`
	doubtOfReason = `CASE reason WHEN '` + kb.UnknownReceiver + `' THEN 1 WHEN '` + kb.UnknownMember + `' THEN 2 END`
)

// ofEvidence evaluates an expression on the fact in which format 1 kept the evidence of a relation.
func ofEvidence(expression string) string {
	return sqlNames.Replace(`(SELECT ` + expression + `
		FROM old_relation_evidence v JOIN old_fact a ON a.id = v.fact_id WHERE v.relation_id = old.id)`)
}

func bits[Bit ~uint32](conditions map[Bit]string) string {
	var terms []string
	for bit, condition := range conditions {
		terms = append(terms, fmt.Sprintf("iif(%s, %d, 0)", condition, bit))
	}
	return sqlNames.Replace(strings.Join(terms, " | "))
}

// migrate turns a file of format 1 into the present format, in one transaction. It sets the old tables aside,
// creates those of the schema, and copies every row. So the schema is written once, in schema.sql.
func migrate(c *conn, schema string) {
	c.script(`BEGIN IMMEDIATE`)
	if c.int(`PRAGMA user_version`) == formatVersion { // another process was first
		c.script(`COMMIT`)
		return
	}
	const tables = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'`
	old := collect(c, tables, firstText)
	definitions := map[string]string{}
	// A view can have no index.
	c.each(`SELECT name, sql FROM sqlite_schema WHERE type IN ('view', 'index') AND sql NOT NULL
		AND tbl_name NOT IN ('fact', 'relation_evidence', 'source', 'sync_event')`, func(s row) {
		definitions[s.ColumnText(0)] = s.ColumnText(1)
	})
	drops := `SELECT format('DROP %s "%w"', type, name) FROM sqlite_schema WHERE type IN ('view', 'index') AND sql NOT NULL`
	c.script(strings.Join(collect(c, drops, firstText), ";"))
	for _, table := range old {
		c.script(fmt.Sprintf(`ALTER TABLE %q RENAME TO "old_%s"`, table, table))
	}
	c.script(schema)
	for _, table := range old {
		switch table {
		case "relation_evidence": // its rows go into relation
		case "fact":
			copyTable(c, table, "own_fact", `content_hash NOT NULL`)
		case "source":
			copyTable(c, table, "span", `true`)
		case "sync_event":
			copyTable(c, table, "event", `true`)
		default:
			copyTable(c, table, table, `true`)
		}
	}
	for _, table := range old {
		c.script(fmt.Sprintf(`DROP TABLE IF EXISTS "old_%s"`, table))
	}
	for name, definition := range definitions {
		if c.int(`SELECT count(*) FROM sqlite_schema WHERE name = ?`, name) == 0 { // somebody's own view or index
			c.script(definition)
		}
	}
	maskCredentials(c)
	c.script(routesFromFormat1)
	c.script(fmt.Sprintf(`PRAGMA user_version = %d; COMMIT`, formatVersion))
	scrub(c)
}

func copyTable(c *conn, from, table, where string) {
	const columnsOf = `SELECT name FROM pragma_table_info(?)`
	had := collect(c, columnsOf, firstText, "old_"+from)
	var columns, values []string
	for _, column := range collect(c, columnsOf, firstText, table) {
		value, isNew := fromFormat1[table][column]
		if !isNew && !slices.Contains(had, column) {
			continue
		}
		if !isNew {
			value = fmt.Sprintf("%q", column)
		}
		columns = append(columns, fmt.Sprintf("%q", column))
		values = append(values, value)
	}
	if columns == nil { // somebody's own table
		c.script(fmt.Sprintf(`ALTER TABLE "old_%s" RENAME TO %q`, table, table))
		return
	}
	if table == "entity_fts" {
		columns = append(columns, "rowid")
		values = append(values, "rowid")
	}
	// The type tables have their rows already.
	c.script(fmt.Sprintf(`INSERT OR REPLACE INTO %q (%s) SELECT %s FROM "old_%s" old WHERE %s`,
		table, strings.Join(columns, ", "), strings.Join(values, ", "), from, where))
}

// maskCredentials overwrites those that format 1 stored. A sync would do so only for live entities.
func maskCredentials(c *conn) {
	type stored struct {
		id, entity    int64
		text, payload string
	}
	changed := map[int64]bool{}
	mask := func(selectRows, update string) {
		var masked []stored
		c.each(selectRows, func(s row) {
			text := s.ColumnText(2)
			payload := s.ColumnText(3)
			now := stored{
				id:      s.ColumnInt64(0),
				entity:  s.ColumnInt64(1),
				text:    secret.MaskText(text),
				payload: secret.MaskText(payload),
			}
			if now.text != text || now.payload != payload {
				masked = append(masked, now)
			}
		})
		for _, m := range masked {
			changed[m.entity] = true
			c.exec(update, m.id, m.text, m.payload)
		}
	}
	mask(
		`SELECT id, id, summary, meta FROM entity`,
		`UPDATE entity SET summary = ?2, meta = iif(json_valid(?3), ?3, NULL) WHERE id = ?1`,
	)
	mask(`SELECT id, entity_id, payload_text, payload_json FROM own_fact`,
		`UPDATE own_fact SET payload_text = ?2, payload_json = iif(json_valid(?3), ?3, NULL) WHERE id = ?1`)
	for entity := range changed {
		c.exec(`UPDATE entity_fts SET facts = '', body = '' WHERE rowid = ?`, entity)
		c.exec(`DELETE FROM embedded WHERE entity_id = ?`, entity)
	}
}

// upgradedCopy is a private copy, in the present format, of an older file that must stay as it is.
type upgradedCopy struct {
	dir string
	// of describes the original and its log as they were copied.
	of string
}

func (u *upgradedCopy) path() string { return filepath.Join(u.dir, "kb.sqlite") }

// ErrCopy is returned by Write while a file of an older format is read through a copy.
var ErrCopy = errors.New("the database has an older format, and is left as it is")

// upgrade returns a connection to the file in the present format. A file that may not be written is copied first.
func (d *DB) upgrade(c *conn) (*conn, error) {
	version := int(c.int(`PRAGMA user_version`))
	c.fail(checkVersion(version))
	isOlder := c.err == nil && version != formatVersion // the caller reports c.err
	if !isOlder {
		return c, nil
	}
	if d.options.onlyCurrent {
		return nil, errors.Join(ErrCopy, c.close())
	}
	if d.mayUpgrade() {
		migrate(c, d.options.Schema)
		if errors.Is(c.err, errLogInUse) {
			c.err = nil // the migration is committed
		}
		return c, nil
	}
	dir, err := os.MkdirTemp("", "bunner-kb-upgraded")
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	d.copied = &upgradedCopy{dir: dir, of: d.stamp()}
	err = createFile(d.copied.path(), "")
	if err == nil {
		err = c.sqlite.Backup("main", fileURI(d.copied.path(), "mode=rw"))
	}
	if err = errors.Join(err, c.close()); err != nil {
		return nil, fmt.Errorf("copy it, to read its older format: %w", err)
	}
	d.uri = "mode=rw"
	if c, err = connect(d.copied.path(), d.uri); err != nil {
		return nil, err
	}
	c.script(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF`)
	migrate(c, d.options.Schema)
	return c, nil
}

func (d *DB) mayUpgrade() bool {
	return !d.options.ReadOnly && !d.merged && (d.options.MayUpgrade == nil || d.options.MayUpgrade())
}

// stamp changes with each write to the file.
func (d *DB) stamp() (stamp string) {
	for _, suffix := range []string{"", "-wal"} {
		info, err := os.Stat(d.options.Path + suffix)
		if err == nil && info.Size() > 0 {
			stamp += fmt.Sprint(info.Size(), info.ModTime().UnixNano(), " ")
		}
	}
	return stamp
}

// copyIsOutdated reports whether the original has changed, or can now be upgraded itself.
func (d *DB) copyIsOutdated() bool {
	return d.copied != nil && (d.copied.of != d.stamp() || d.mayUpgrade())
}

// openPath returns the file that connections are made to.
func (d *DB) openPath() string {
	if d.copied != nil {
		return d.copied.path()
	}
	return d.options.Path
}

func (d *DB) removeCopy() {
	if d.copied != nil {
		_ = os.RemoveAll(d.copied.dir) // it is in the temporary folder, and private
		d.copied = nil
	}
}
