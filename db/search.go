package db

import (
	"strings"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Search is a question to the word index.
type Search struct {
	// Words are split and lowered as the index's are.
	Words []string
	// Name is the query as typed: an entity of exactly that name comes first.
	Name string
	// Any accepts a match on some of the words, and Prefix one on their beginnings.
	Any, Prefix bool

	EntityType kb.EntityType
	FactType   kb.FactType
	// Package is the id of the package that must hold the entity, or 0.
	Package        int64
	IncludeDeleted bool
	Offset, Limit  int
}

// Hit is an entity that a search found.
type Hit struct {
	Entity int64
	Score  float64
}

// match builds the FTS5 query. Every word is quoted, so none is ever read as an operator.
func (s Search) match() string {
	terms := make([]string, len(s.Words))
	for i, word := range s.Words {
		terms[i] = `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
		// Unspaced scripts are indexed in pairs, so one such character can only begin a word.
		if s.Prefix || (len(word) > 2 && utf8.RuneCountInString(word) == 1) {
			terms[i] += "*"
		}
	}
	if s.Any {
		return strings.Join(terms, " OR ")
	}
	return strings.Join(terms, " AND ")
}

// Search returns a page of the matching entities, the best first, and how many match in all.
func (r *Reader) Search(s Search) (hits []Hit, total int) {
	found := `SELECT rowid AS id, -bm25(entity_fts, 10, 2, 3, 1) AS relevance FROM entity_fts WHERE entity_fts MATCH ?1`
	if len(s.Words) == 0 {
		found = `SELECT id, 1 AS relevance FROM entity WHERE name = ?2 COLLATE NOCASE` // a name such as $ has no words
	}
	scored := `WITH found AS MATERIALIZED (` + found + `), scored AS (
		SELECT e.id, e.entity_key,
			(relevance + iif(e.name = ?2, 100, iif(e.name = ?2 COLLATE NOCASE, 50, 0)) * iif(e.entity_type_id = ?8, 0.2, 1))
				* iif(e.is_deleted, 0.1, 1) * iif(e.entity_type_id = ?8, 0.6, 1) * iif(instr(e.meta, '"exported":true'), 1.1, 1) AS score
		FROM found CROSS JOIN entity e ON e.id = found.id
		WHERE e.workspace_id = ?3 AND (?4 OR NOT e.is_deleted) AND ?5 IN (0, e.entity_type_id)
			AND (?6 = 0 OR EXISTS (SELECT 1 FROM fact WHERE entity_id = e.id AND fact_type_id = ?6))
			AND (?7 IN (0, e.id) OR e.file_id IN (SELECT file_id FROM entity WHERE parent_id = ?7))) `
	args := []any{s.match(), s.Name, r.workspace, s.IncludeDeleted, idOf(kb.EntityTypes, s.EntityType), idOf(kb.FactTypes, s.FactType), s.Package, idOf(kb.EntityTypes, kb.Test)}
	r.c.each(scored+`SELECT id, score, count(*) OVER () FROM scored ORDER BY score DESC, entity_key LIMIT ?9 OFFSET ?10`, func(row row) {
		hits, total = append(hits, Hit{row.ColumnInt64(0), row.ColumnFloat(1)}), row.ColumnInt(2)
	}, append(args, s.Limit, s.Offset)...)
	if len(hits) == 0 && s.Offset > 0 {
		total = int(r.c.int(scored+`SELECT count(*) FROM scored`, args...))
	}
	return hits, total
}
