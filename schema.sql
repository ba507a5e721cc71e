-- The knowledge base of bunner-kb. Start with the views at the end: they hold live rows only.
--
-- JSON and times (RFC 3339, UTC) are text. Everything here must stay readable by the sqlite3 3.40
-- shell. References are declared for the reader; the writer keeps them itself, because enforcing
-- them costs an index on every referring column.

-- Settings of this file, such as the fingerprint of what derived it and the next free ids.
CREATE TABLE meta (
  key   TEXT PRIMARY KEY,
  value NOT NULL
) WITHOUT ROWID;

-- One row, except in a merged file.
CREATE TABLE workspace (
  id         TEXT PRIMARY KEY,  -- the first 16 hex digits of sha256(hostname + repo_root)
  hostname   TEXT NOT NULL,
  repo_root  TEXT NOT NULL,
  created_at TEXT NOT NULL
);

CREATE TABLE entity_type   (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE fact_type     (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE relation_type (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE strength_type (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, rank INTEGER NOT NULL);

INSERT INTO entity_type VALUES
  (1, 'spec'), (2, 'rule'), (3, 'diagnostic'), (4, 'package'), (5, 'module'), (6, 'symbol'), (7, 'test'),
  (8, 'decision'), (9, 'invariant'), (10, 'derived'), (11, 'document'), (12, 'section'), (13, 'query'), (14, 'table'),
  (15, 'column');
INSERT INTO fact_type VALUES
  (1, 'summary'), (2, 'signature'), (3, 'rule_definition'), (4, 'diagnostic_mapping'), (5, 'dependency'),
  (6, 'test_assertion'), (7, 'behavior'), (8, 'constraint'), (9, 'convention');
INSERT INTO relation_type VALUES
  (1, 'depends_on'), (2, 'implements'), (3, 'tests'), (4, 'triggers'), (5, 'relates_to'), (6, 'derives_from'),
  (7, 'renamed_to');
INSERT INTO strength_type VALUES (1, 'contract', 4), (2, 'implementation', 3), (3, 'convention', 2), (4, 'reference', 1);

-- The word with which the evidence of a relation begins. For any other via it is 'mentions'.
CREATE TABLE via_verb (via TEXT PRIMARY KEY, verb TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO via_verb VALUES
  ('import', 'imports'), ('reexport', 're-exports'), ('call', 'calls'), ('new', 'constructs'), ('type', 'names'),
  ('use', 'uses'), ('extends', 'extends'), ('implements', 'implements'), ('overrides', 'overrides'),
  ('manifest', 'lists'), ('route', 'routes'), ('inject', 'injects'), ('provide', 'provides'), ('tag', 'cites'),
  ('title', 'cites'), ('diagnostic', 'has'), ('constant', 'holds'), ('name', 'resembles'), ('link', 'links'),
  ('declares', 'declares'), ('covers', 'covers'), ('supersedes', 'supersedes'), ('read', 'reads'), ('write', 'writes'),
  ('alter', 'alters'), ('references', 'references'), ('request', 'requests'), ('load', 'loads'),
  ('register', 'joins'), ('proposal', 'awaits'), ('scenario', 'checks'), ('step', 'runs'), ('maps', 'maps');

------------------------------------------------------------------------------------------------
-- The graph

-- Every file that the scan met. Ignored files and the contents of excluded folders have no row.
CREATE TABLE file (
  id           INTEGER PRIMARY KEY,
  workspace_id TEXT NOT NULL REFERENCES workspace,
  path         TEXT NOT NULL,     -- relative, with '/', in NFC
  content_hash TEXT,              -- SHA-256 of the bytes; NULL when they were not read
  status       TEXT NOT NULL,     -- indexed, partial, failed, skipped or deleted
  reason       TEXT,
  cause        TEXT,              -- for a file that is skipped unread: excluded, no_parser or link
  size         INTEGER NOT NULL,  -- these four spare a file from being hashed again
  mtime_ns     INTEGER NOT NULL,
  ctime_ns     INTEGER NOT NULL,
  inode        INTEGER NOT NULL,
  checked_ns   INTEGER NOT NULL,  -- when it was last read, or found deleted
  bucket       INTEGER NOT NULL,  -- its branch of the Merkle tree
  UNIQUE (workspace_id, path)
);
CREATE INDEX file_bucket ON file (bucket);
CREATE INDEX file_deleted ON file (content_hash) WHERE status = 'deleted';

CREATE TABLE entity (
  id             INTEGER PRIMARY KEY,  -- never used twice
  workspace_id   TEXT NOT NULL REFERENCES workspace,
  entity_key     TEXT NOT NULL,
  entity_type_id INTEGER NOT NULL REFERENCES entity_type,
  name           TEXT NOT NULL,
  parent_id      INTEGER REFERENCES entity,  -- containment: package > module > symbol > member
  file_id        INTEGER REFERENCES file,    -- the owning file; NULL for an external package
  line           INTEGER,
  summary        TEXT,
  meta           TEXT,                       -- what describe shows of it; nothing decides by this
  kind           TEXT,                       -- its finer sort, in the words of its language: function, class, suite
  traits         INTEGER NOT NULL DEFAULT 0, -- the bits of internal/kb/traits.go: 1 exported, 2 erased, 4 constructs, …
  details        TEXT,                       -- typed attributes of a few types, such as a rule's status
  content_hash   TEXT NOT NULL,              -- of its own text and facts: moving within a file keeps it
  hints          INTEGER NOT NULL DEFAULT 0, -- flags and sizes for ranking, packed as internal/kb/hints.go says
  is_deleted     INTEGER NOT NULL DEFAULT 0, -- a tombstone keeps its sources and facts until it is purged
  last_seen_run  INTEGER REFERENCES sync_run, -- the last run that extracted it
  created_at     TEXT NOT NULL,
  updated_at     TEXT NOT NULL,
  own_hash       INTEGER,                    -- of one that contains others: a checksum of its code outside of those
  code_hash      INTEGER,                    -- of one that may cite a rule: a checksum of its code without layout and comments
  UNIQUE (entity_key, workspace_id)
);
CREATE INDEX entity_file ON entity (file_id, hints, entity_type_id, is_deleted);  -- all that ranking reads
CREATE INDEX entity_parent ON entity (parent_id);
CREATE INDEX entity_name ON entity (name COLLATE NOCASE);
CREATE INDEX entity_alias ON entity (id) WHERE instr(meta, '"aliases"');
CREATE INDEX entity_constructor ON entity (id, parent_id, hints, traits) WHERE traits & 4;  -- 4 is the trait of a constructor
CREATE INDEX entity_tombstone ON entity (updated_at) WHERE is_deleted;
CREATE INDEX entity_decision ON entity (entity_key) WHERE entity_type_id IN (8, 9);

-- Where an entity is declared. Overloads and merged declarations give it several rows. The view source adds the file.
CREATE TABLE span (
  entity_id  INTEGER NOT NULL REFERENCES entity,
  file_id    INTEGER NOT NULL REFERENCES file,
  ordinal    INTEGER NOT NULL,
  id         INTEGER NOT NULL,
  kind       TEXT NOT NULL,     -- spec, code, test, config or doc
  span_start INTEGER NOT NULL,  -- byte offsets in the file, the end excluded
  span_end   INTEGER NOT NULL,
  line_start INTEGER NOT NULL,
  line_end   INTEGER NOT NULL,
  file_hash  TEXT NOT NULL,     -- the beginning of the hash of the content that the offsets refer to
  PRIMARY KEY (entity_id, file_id, ordinal)
) WITHOUT ROWID;

-- What a parser says of an entity. The view fact adds the evidence of its relations.
CREATE TABLE own_fact (
  id           INTEGER PRIMARY KEY,
  entity_id    INTEGER NOT NULL REFERENCES entity,
  fact_type_id INTEGER NOT NULL REFERENCES fact_type,
  fact_key     TEXT NOT NULL,
  payload_text TEXT,
  payload_json TEXT,
  content_hash TEXT NOT NULL,  -- of the payload
  file_id      INTEGER REFERENCES file,
  lines        TEXT NOT NULL,  -- JSON array: the first and last line
  UNIQUE (entity_id, fact_type_id, fact_key)
);
CREATE INDEX own_fact_policy ON own_fact (entity_id) WHERE fact_type_id >= 8;

-- A relation belongs to the file that owns its source entity. Its row is also its evidence.
CREATE TABLE relation (
  id               INTEGER PRIMARY KEY,  -- never used twice, even after the database is rebuilt
  src_entity_id    INTEGER NOT NULL REFERENCES entity,
  dst_entity_id    INTEGER NOT NULL REFERENCES entity,
  relation_type_id INTEGER NOT NULL REFERENCES relation_type,
  strength_type_id INTEGER NOT NULL REFERENCES strength_type,
  via              TEXT NOT NULL,
  line             INTEGER NOT NULL,     -- the first line of its evidence
  -- 1 type-only, 2 dynamic, 4 for its side effect; of a tag, 8 pinned, 16 outdated. So that a walk
  -- reads one index alone: 32 a change of dst affects src, 64 src is a module, 128 dst is a module.
  flags            INTEGER NOT NULL,
  several_lines    TEXT,                 -- JSON array of every line; NULL when there is one
  written          TEXT,                 -- the reference as written, NULL when that is the name of dst; of a rename, why
  nth              INTEGER,              -- 2, 3, … where relations of src would otherwise have the same fact_key
  lines            TEXT AS (coalesce(several_lines, '[' || line || ']')),
  meta             TEXT AS (CASE flags & 31
    WHEN 1 THEN '{"typeOnly":true}' WHEN 2 THEN '{"dynamic":true}' WHEN 4 THEN '{"sideEffect":true}'
    WHEN 6 THEN '{"dynamic":true,"sideEffect":true}' WHEN 8 THEN '{"pinned":true}' WHEN 16 THEN '{"outdated":true}' END),
  UNIQUE (src_entity_id, dst_entity_id, relation_type_id, strength_type_id, via)
);
CREATE INDEX relation_dst ON relation (dst_entity_id, id, src_entity_id, flags, via);
CREATE INDEX relation_base ON relation (src_entity_id, dst_entity_id) WHERE via = 'overrides';
CREATE INDEX relation_override ON relation (dst_entity_id) WHERE via = 'overrides';

-- Lines that name an entity and give no relation, such as an import clause or a recursive call. v_site has all lines.
CREATE TABLE site (
  file_id       INTEGER NOT NULL REFERENCES file,
  ordinal       INTEGER NOT NULL,
  src_entity_id INTEGER NOT NULL REFERENCES entity,  -- the one whose text has the lines
  dst_entity_id INTEGER NOT NULL REFERENCES entity,  -- the one that they name
  via           TEXT NOT NULL,
  lines         TEXT NOT NULL,                       -- JSON array
  PRIMARY KEY (file_id, ordinal)
) WITHOUT ROWID;
CREATE INDEX site_dst ON site (dst_entity_id);

-- The HTTP routes and mounts that a file registers, each with its own part of the path.
CREATE TABLE route (
  file_id INTEGER NOT NULL REFERENCES file,
  ordinal INTEGER NOT NULL,
  owner   TEXT NOT NULL,  -- the key of the entity that registers it
  line    INTEGER NOT NULL,
  router  TEXT NOT NULL,  -- what it is added to: the key of an entity, with a suffix for a local of it
  method  TEXT NOT NULL,  -- also ALL, and USE for a mount
  path    TEXT NOT NULL,
  name    TEXT NOT NULL,
  targets TEXT NOT NULL,  -- JSON array: the keys of its handlers, or the routers that it mounts
  scope   TEXT NOT NULL,  -- for a test or an example, the file or folder from which it can be asked for
  PRIMARY KEY (file_id, ordinal)
) WITHOUT ROWID;

-- What a file shows to be used from outside the graph. v_entry_point has those that exist.
CREATE TABLE entry_point (
  entity_key TEXT NOT NULL,
  file_id    INTEGER NOT NULL REFERENCES file,
  reason     TEXT NOT NULL,
  extent     TEXT NOT NULL,  -- itself; its members; or whole, with all that it exports and their members
  is_foreign INTEGER NOT NULL,  -- 1: the entity is not of this file
  PRIMARY KEY (file_id, entity_key, extent)
) WITHOUT ROWID;
CREATE INDEX entry_point_foreign ON entry_point (entity_key) WHERE is_foreign;

-- References that lead nowhere that the index knows.
CREATE TABLE unresolved (
  file_id      INTEGER NOT NULL REFERENCES file,
  ordinal      INTEGER NOT NULL,
  entity_id    INTEGER NOT NULL REFERENCES entity,  -- the user
  name         TEXT NOT NULL,
  lines        TEXT NOT NULL,                       -- JSON array
  doubt        INTEGER,                             -- the number of one of the usual reasons
  other_reason TEXT,
  possible     INTEGER NOT NULL,                    -- 1: a member of this name, on a receiver of unknown type
  fault        TEXT,                                -- such as unknown_tag or broken_link; NULL for a name in code
  ghost_id     INTEGER REFERENCES entity,           -- the tombstone that it used to resolve to
  missing_run  INTEGER,                             -- for a name that the workspace lacks, the run since which it has
  reason       TEXT AS (CASE doubt
    WHEN 1 THEN 'the type of the receiver is not known'
    WHEN 2 THEN 'the type of the receiver is not known to have this member' ELSE other_reason END),
  PRIMARY KEY (file_id, ordinal)
) WITHOUT ROWID;
CREATE INDEX unresolved_possible ON unresolved (name) WHERE possible;
CREATE INDEX unresolved_missing ON unresolved (missing_run) WHERE missing_run IS NOT NULL;
CREATE INDEX unresolved_ghost ON unresolved (ghost_id) WHERE ghost_id IS NOT NULL;

-- A bag of words for each entity (rowid = entity.id), already split and lowered. Source text is never stored.
--   SELECT entity_key FROM entity_fts JOIN entity ON entity.id = entity_fts.rowid
--   WHERE entity_fts MATCH 'container' AND NOT is_deleted ORDER BY rank LIMIT 10;
CREATE VIRTUAL TABLE entity_fts USING fts5 (name, path, facts, body, tokenize = 'porter ascii', columnsize = 0, detail = column);

-- For vector search, which is off by default: vectors of unit length as little-endian 32-bit floats,
-- and the text that each entity had when it was last embedded.
CREATE TABLE vector (
  model     TEXT NOT NULL,
  text_hash TEXT NOT NULL,
  data      BLOB NOT NULL,
  PRIMARY KEY (model, text_hash)
);
CREATE TABLE embedded (
  entity_id    INTEGER PRIMARY KEY REFERENCES entity,
  model        TEXT NOT NULL,
  content_hash TEXT NOT NULL,
  text_hash    TEXT NOT NULL  -- empty when the endpoint refused the text
);

------------------------------------------------------------------------------------------------
-- History

CREATE TABLE sync_run (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace_id TEXT NOT NULL REFERENCES workspace,
  "trigger"    TEXT NOT NULL,  -- startup, watch, manual or read_through
  status       TEXT NOT NULL,  -- running, completed or failed
  started_at   TEXT NOT NULL,
  finished_at  TEXT,
  stats        TEXT,
  errors       TEXT            -- JSON array of {path, error}
);

-- The audit trail. The view sync_event adds the keys.
CREATE TABLE event (
  id                INTEGER PRIMARY KEY,
  run_id            INTEGER NOT NULL REFERENCES sync_run,
  entity_id         INTEGER NOT NULL,
  purged_key        TEXT,           -- the key of the entity, once that is purged
  action            TEXT NOT NULL,  -- created, updated, deleted or restored
  prev_content_hash TEXT,
  new_content_hash  TEXT,
  created_at        TEXT NOT NULL
);
CREATE INDEX event_run ON event (run_id);

-- What a run replaced, where the events do not say enough to tell what an edit broke. A merged file has none.
CREATE TABLE prior (
  run_id    INTEGER NOT NULL REFERENCES sync_run,
  file_id   INTEGER NOT NULL REFERENCES file,
  aspect    TEXT NOT NULL,  -- of the entity: shape, use (that it lost) or rule; of the file: routes, entries or reexports
  entity_id INTEGER REFERENCES entity,
  value     TEXT NOT NULL   -- JSON
);
CREATE INDEX prior_run ON prior (run_id);

-- The text that a rule had when a version of some code was first seen linked to it. While the code stays at that
-- version and the rule has another text, the link needs revalidation.
CREATE TABLE validation (
  workspace_id TEXT NOT NULL REFERENCES workspace,
  rule_name    TEXT NOT NULL,
  code_hash    TEXT NOT NULL,  -- entity.code_hash, or where that is NULL its content_hash
  rule_hash    TEXT NOT NULL,
  created_at   TEXT NOT NULL,
  PRIMARY KEY (workspace_id, rule_name, code_hash)
) WITHOUT ROWID;

-- How often doc_read was asked for each document.
CREATE TABLE document_read (
  workspace_id TEXT NOT NULL REFERENCES workspace,
  entity_key   TEXT NOT NULL,
  reads        INTEGER NOT NULL,
  last_read_at TEXT NOT NULL,
  PRIMARY KEY (workspace_id, entity_key)
) WITHOUT ROWID;

-- The state after each run that changed something.
CREATE TABLE snapshot (
  run_id         INTEGER PRIMARY KEY REFERENCES sync_run,
  workspace_id   TEXT NOT NULL REFERENCES workspace,
  structure_hash TEXT NOT NULL,
  decision_hash  TEXT NOT NULL,
  composite_hash TEXT NOT NULL,
  created_at     TEXT NOT NULL
);

------------------------------------------------------------------------------------------------
-- What keeps the graph current. A merged file leaves these empty.

-- What each file says about an entity whose key names no file, such as a package. The lowest path wins.
CREATE TABLE contribution (
  entity_id INTEGER NOT NULL REFERENCES entity,
  file_id   INTEGER NOT NULL REFERENCES file,
  data      TEXT NOT NULL,
  PRIMARY KEY (entity_id, file_id)
);
CREATE INDEX contribution_file ON contribution (file_id);

-- What linking needs of a file, so that it never parses again. Each language has its own encoding, packed with Snappy.
CREATE TABLE link_data (
  file_id   INTEGER PRIMARY KEY REFERENCES file,
  interface BLOB,  -- what other files can see
  refs      BLOB   -- what this file refers to, by name
);

-- A Bloom filter of the words of a file, parsed or not, which tells where to look for a name.
-- It is empty for a file that is not searched. A file without a row is read for every name.
CREATE TABLE word_filter (
  file_id INTEGER PRIMARY KEY REFERENCES file,
  bits    BLOB NOT NULL
);

-- What parsers knew of the words of a file, in the version of its content_hash: sets of offsets, as varint distances.
CREATE TABLE word_mark (
  file_id   INTEGER PRIMARY KEY REFERENCES file,
  program   INTEGER NOT NULL,  -- 1: what is outside prose is code
  prose     BLOB,              -- where comments and strings begin and end
  extracted BLOB,              -- the words that the file alone explains, such as locals
  linked    BLOB               -- the words that linking explained
);

-- Names by which a file is found from anywhere, such as the name of a package.
CREATE TABLE provide (
  name    TEXT NOT NULL,
  file_id INTEGER NOT NULL REFERENCES file,
  PRIMARY KEY (name, file_id)
) WITHOUT ROWID;
CREATE INDEX provide_file ON provide (file_id);

-- The questions that linking asked, as 64-bit hashes. A positive reader is a file;
-- a negative one is a shared step, which is in turn among the questions of other readers.
CREATE TABLE lookup (
  reader    INTEGER PRIMARY KEY,
  questions BLOB NOT NULL
);

-- The same the other way round: for the questions that are equal modulo 4096, pairs of 32 more of its bits and a reader (a varint).
CREATE TABLE asked (
  bucket INTEGER PRIMARY KEY,
  pairs  BLOB NOT NULL
);

-- Settings files that linking read or looked for, wherever they are under the root.
CREATE TABLE probe (
  path         TEXT PRIMARY KEY,
  content_hash TEXT NOT NULL  -- empty when there was no such file
) WITHOUT ROWID;

-- Work that is owed: files to link, and paths known to have changed on disk.
CREATE TABLE unlinked (file_id INTEGER PRIMARY KEY REFERENCES file);
CREATE TABLE dirty (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- The branches of the Merkle tree over the indexed files.
CREATE TABLE merkle (bucket INTEGER PRIMARY KEY, hash TEXT NOT NULL);

------------------------------------------------------------------------------------------------
-- Views that stand for tables, so they have the rows of tombstones too

-- content_hash is that of the file if the span refers to its present content, and else the beginning of an earlier one.
CREATE VIEW source AS
SELECT s.id, f.workspace_id, s.entity_id, s.file_id, s.ordinal, s.kind, f.path AS file_path,
       s.span_start, s.span_end, s.line_start, s.line_end,
       iif(instr(f.content_hash, s.file_hash) = 1, f.content_hash, s.file_hash) AS content_hash
FROM span s
JOIN file f ON f.id = s.file_id;

CREATE VIEW sync_event AS
SELECT v.id, v.run_id, v.entity_id, coalesce(v.purged_key, e.entity_key) AS entity_key, v.action,
       v.prev_content_hash, v.new_content_hash, v.created_at
FROM event v
LEFT JOIN entity e ON e.id = v.entity_id;

-- The one fact that each relation rests on. It has the id of its relation, which is above that of any own_fact.
-- Its type is dependency (5). The evidence of a rename (7) lies in the file of the new entity.
CREATE VIEW evidence_fact AS
SELECT r.id, r.src_entity_id AS entity_id, CAST(5 AS INTEGER) AS fact_type_id,
       CAST('dependency:' || iif(r.relation_type_id = 7, 'renamed',
         iif(r.via IN ('import', 'manifest'), '', r.via || ':') || coalesce(r.written, d.name, '') || coalesce('~' || r.nth, '')
       ) AS TEXT) AS fact_key,
       CAST(iif(r.relation_type_id = 7, '', coalesce(v.verb, 'mentions') || ' ') || coalesce(r.written, d.name, '')
         AS TEXT) AS payload_text,
       CAST(iif(r.relation_type_id = 7, d.file_id, s.file_id) AS INTEGER) AS file_id, r.lines
FROM relation r
LEFT JOIN entity s ON s.id = r.src_entity_id
LEFT JOIN entity d ON d.id = r.dst_entity_id
LEFT JOIN via_verb v ON v.via = r.via;

-- Evidence has no content_hash. payload_tsv is always NULL: the words of an entity's facts are together in entity_fts.
-- SQLite joins with a UNION ALL by indexes only if both halves have the same types, hence the casts.
CREATE VIEW fact AS
SELECT id, entity_id, fact_type_id, fact_key, payload_text, payload_json, NULL AS payload_tsv, content_hash, file_id, lines
FROM own_fact
UNION ALL
SELECT id, entity_id, fact_type_id, fact_key, payload_text, CAST(NULL AS TEXT), NULL, CAST(NULL AS TEXT), file_id, lines
FROM evidence_fact;

CREATE VIEW relation_evidence AS
SELECT id AS relation_id, id AS fact_id FROM relation;

------------------------------------------------------------------------------------------------
-- Views of live rows

CREATE VIEW v_entity AS
SELECT e.entity_key, t.name AS entity_type, e.summary, f.path AS file_path, e.line, e.workspace_id
FROM entity e
JOIN entity_type t ON t.id = e.entity_type_id
LEFT JOIN file f ON f.id = e.file_id
WHERE NOT e.is_deleted;

CREATE VIEW v_relation AS
SELECT r.id AS relation_id, s.entity_key AS src, d.entity_key AS dst, t.name AS relation_type,
       g.name AS strength, r.via, s.workspace_id
FROM relation r
JOIN entity s ON s.id = r.src_entity_id
JOIN entity d ON d.id = r.dst_entity_id
JOIN relation_type t ON t.id = r.relation_type_id
JOIN strength_type g ON g.id = r.strength_type_id
WHERE NOT s.is_deleted AND NOT d.is_deleted;

-- The relations along which a change travels, from changed to affected. docs/sql.md walks it.
CREATE VIEW v_step AS
SELECT d.entity_key AS changed, s.entity_key AS affected, r.via, r.line,
       r.flags & 64 > 0 AS in_module, r.flags & 4 > 0 AS side_effect,
       (r.flags & 1 OR r.via IN ('type', 'implements')) AS type_only, s.workspace_id
FROM relation r
JOIN entity s ON s.id = r.src_entity_id
JOIN entity d ON d.id = r.dst_entity_id
WHERE r.flags & 32;

-- Each line of each use. A possible use has a name and no entity. A rename (7), a resemblance and an implicit load have no line.
CREATE VIEW v_site AS
SELECT d.entity_key, d.name, f.path AS file_path, l.value AS line, s.entity_key AS src, r.via, 1 AS certain, f.workspace_id
FROM relation r
JOIN entity s ON s.id = r.src_entity_id
JOIN entity d ON d.id = r.dst_entity_id
JOIN file f ON f.id = s.file_id
JOIN json_each(r.lines) l
WHERE r.relation_type_id <> 7 AND r.via NOT IN ('name', 'load') AND NOT s.is_deleted AND NOT d.is_deleted
UNION ALL
SELECT d.entity_key, d.name, f.path, l.value, s.entity_key, x.via, 1, f.workspace_id
FROM site x
JOIN entity s ON s.id = x.src_entity_id
JOIN entity d ON d.id = x.dst_entity_id
JOIN file f ON f.id = x.file_id
JOIN json_each(x.lines) l
WHERE NOT s.is_deleted AND NOT d.is_deleted
UNION ALL
SELECT NULL, u.name, f.path, l.value, s.entity_key, 'use', 0, f.workspace_id
FROM unresolved u
JOIN entity s ON s.id = u.entity_id
JOIN file f ON f.id = u.file_id
JOIN json_each(u.lines) l
WHERE u.possible AND NOT s.is_deleted;

CREATE VIEW v_entry_point AS
SELECT e.entity_key, p.reason, p.extent, f.path AS file_path, e.workspace_id
FROM entry_point p
JOIN file f ON f.id = p.file_id
JOIN entity e ON e.entity_key = p.entity_key AND e.workspace_id = f.workspace_id
WHERE NOT e.is_deleted;

CREATE VIEW v_fact AS
SELECT e.entity_key, t.name AS fact_type, f.fact_key, f.payload_text, e.workspace_id
FROM fact f
JOIN entity e ON e.id = f.entity_id
JOIN fact_type t ON t.id = f.fact_type_id
WHERE NOT e.is_deleted;

CREATE VIEW v_unresolved AS
SELECT f.path AS file_path, l.value AS line, u.name, u.reason, f.workspace_id
FROM unresolved u
JOIN file f ON f.id = u.file_id
JOIN json_each(u.lines) l;

CREATE VIEW v_file AS
SELECT path AS file_path, content_hash, status, reason, workspace_id
FROM file
WHERE status <> 'deleted';
