package db

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Column is a column of the word index.
type Column int

// The columns, the most telling first.
const (
	InName Column = iota
	InPath        // the folders of a file; of anything else, the names of what contains it
	InFacts
	InBody
)

var columnFilters = [...]string{"name: ", "path: ", "facts: ", "body: "}

// EachWith visits the entities, of any workspace and tombstones too, that have in a column one of the
// words or a word that begins with prefix. Every word is quoted, so none is ever read as an operator.
func (r *Reader) EachWith(column Column, words []string, prefix string, visit func(entity int64)) {
	var terms []string
	for _, word := range words {
		terms = append(terms, quoted(word))
	}
	if prefix != "" {
		terms = append(terms, quoted(prefix)+"*")
	}
	if terms != nil {
		r.c.each(`SELECT rowid FROM entity_fts WHERE entity_fts MATCH ?`, func(s row) { visit(s.ColumnInt64(0)) },
			columnFilters[column]+"("+strings.Join(terms, " OR ")+")")
	}
}

// WithAll returns the entities, of any workspace and tombstones too, that have every one of some words.
func (r *Reader) WithAll(words []string) []int64 {
	terms := make([]string, len(words))
	for i, word := range words {
		terms[i] = quoted(word)
	}
	return collect(r.c, `SELECT rowid FROM entity_fts WHERE entity_fts MATCH ?`, firstInt, strings.Join(terms, " AND "))
}

// Users returns the source of each relation that leads to an entity.
func (r *Reader) Users(entity int64) []int64 {
	return collect(
		r.c,
		`SELECT src_entity_id FROM relation WHERE dst_entity_id = ? AND relation_type_id <> ? ORDER BY id`,
		firstInt,
		entity,
		renamedTo,
	)
}

// WordsLike returns the words of the names that have a word beginning as this one does, for finding near spellings.
func (r *Reader) WordsLike(word string) (words []string) {
	start := []rune(word)[:min(2, utf8.RuneCountInString(word))]
	r.c.each(
		`SELECT DISTINCT f.name FROM entity_fts f CROSS JOIN entity e ON e.id = f.rowid
		WHERE entity_fts MATCH ? AND e.workspace_id = ? AND NOT e.is_deleted LIMIT 5000`,
		func(s row) { words = append(words, strings.Fields(s.ColumnText(0))...) },
		"name: "+quoted(string(start))+"*",
		r.workspace,
	)
	return words
}

func quoted(word string) string { return `"` + strings.ReplaceAll(word, `"`, `""`) + `"` }

// CountUsers counts the relations that lead to an entity, up to a number.
func (r *Reader) CountUsers(entity int64, most int) int {
	return int(r.c.int(`SELECT count(*) FROM (SELECT 1 FROM relation WHERE dst_entity_id = ? LIMIT ?)`, entity, most))
}

// HasFact reports whether an entity has a fact of a type.
func (r *Reader) HasFact(entity int64, kind kb.FactType) bool {
	return r.c.int(
		`SELECT EXISTS (SELECT 1 FROM own_fact WHERE entity_id = ?1 AND fact_type_id = ?2)
			OR (?3 AND EXISTS (SELECT 1 FROM relation WHERE src_entity_id = ?1))`,
		entity,
		idOf(kb.FactTypes, kind),
		kind == kb.Dependency,
	) == 1
}

// FilesOfPackage returns the ids of a package's manifest and of the files that it contains.
func (r *Reader) FilesOfPackage(pkg int64) []int64 {
	return collect(
		r.c,
		`SELECT file_id FROM entity WHERE (parent_id = ?1 OR id = ?1) AND file_id IS NOT NULL`,
		firstInt,
		pkg,
	)
}

// EachNamed visits the entities, of any workspace and tombstones too, that have a name in any letter case.
func (r *Reader) EachNamed(name string, visit func(entity int64, sameCase bool)) {
	r.c.each(
		`SELECT id, name = ?1 FROM entity WHERE name = ?1 COLLATE NOCASE`,
		func(s row) { visit(s.ColumnInt64(0), s.ColumnBool(1)) },
		name,
	)
}

// Used is an entity with the number of relations that lead to it.
type Used struct {
	Entity int64
	Users  int
}

// MostUsed returns the entities, of any workspace, that some relations lead to, the most first.
func (r *Reader) MostUsed(least int) []Used {
	return collect(r.c, `SELECT dst_entity_id, count(*) FROM relation GROUP BY 1 HAVING count(*) >= ? ORDER BY 2 DESC, 1`,
		func(s row) Used { return Used{Entity: s.ColumnInt64(0), Users: s.ColumnInt(1)} }, least)
}

// embeddable selects the live entities of a workspace (?1) that get a vector, beside their row for a model (?2).
// External packages, which have no file, say nothing worth one.
const embeddable = `FROM entity e LEFT JOIN embedded m ON m.entity_id = e.id AND m.model = ?2 AND m.content_hash = e.content_hash
	WHERE +e.workspace_id = ?1 AND NOT e.is_deleted AND e.file_id IS NOT NULL `

// EmbeddedCounts are the numbers of entities that have a current vector of a model, that were
// refused one, and that should have one.
type EmbeddedCounts struct{ Done, Refused, Total int }

// CountEmbedded counts them for a model.
func (r *Reader) CountEmbedded(model string) (n EmbeddedCounts) {
	r.c.each(`SELECT total(m.text_hash <> ''), total(m.text_hash = ''), count(*) `+embeddable, func(s row) {
		n = EmbeddedCounts{Done: s.ColumnInt(0), Refused: s.ColumnInt(1), Total: s.ColumnInt(2)}
	}, r.workspace, model)
	return n
}

// ForgetRefusals has the texts that an endpoint refused sent again.
func (t *Tx) ForgetRefusals() { t.c.exec(`DELETE FROM embedded WHERE text_hash = ''`) }

// Embedding ties a version of an entity to the hash of its text, which is empty if the endpoint refused that.
type Embedding struct {
	Entity                int64
	ContentHash, TextHash string
	// Vector is nil when the text has one already.
	Vector []float32
}

// Unembedded returns some of the entities after an id that have no current vector of a model.
func (r *Reader) Unembedded(model string, after int64, limit int) []Embedding {
	return collect(
		r.c,
		`SELECT e.id, e.content_hash `+embeddable+`AND m.entity_id IS NULL AND e.id > ?3 ORDER BY e.id LIMIT ?4`,
		func(s row) Embedding { return Embedding{Entity: s.ColumnInt64(0), ContentHash: s.ColumnText(1)} },
		r.workspace,
		model,
		after,
		limit,
	)
}

// HasVector reports whether a text has a vector of a model.
func (r *Reader) HasVector(model, textHash string) bool {
	return r.c.int(`SELECT count(*) FROM vector WHERE model = ? AND text_hash = ?`, model, textHash) == 1
}

// PutEmbeddings stores vectors, and which entities they are of.
func (t *Tx) PutEmbeddings(model string, all []Embedding) {
	for _, e := range all {
		if e.Vector != nil {
			data, _ := binary.Append(nil, binary.LittleEndian, e.Vector)
			t.c.exec(`INSERT OR REPLACE INTO vector VALUES (?, ?, ?)`, model, e.TextHash, data)
		}
		t.c.exec(`INSERT OR REPLACE INTO embedded VALUES (?, ?, ?, ?)`, e.Entity, model, e.ContentHash, e.TextHash)
	}
}

// DropUnusedVectors removes the vectors of texts that no entity has, tombstones counted.
func (t *Tx) DropUnusedVectors() {
	t.c.exec(`DELETE FROM embedded WHERE entity_id NOT IN (SELECT id FROM entity)`)
	t.c.exec(`DELETE FROM vector WHERE (model, text_hash) NOT IN (SELECT model, text_hash FROM embedded)`)
}

// EachSimilarity visits every entity with a current vector of a model, with that vector's dot product
// with another. It returns how many it passed over because their vectors have another length.
func (r *Reader) EachSimilarity(model string, to []float32, visit func(entity int64, similarity float64)) (unfit int) {
	r.c.each(
		`SELECT e.id, (SELECT data FROM vector WHERE model = ?2 AND text_hash = m.text_hash) `+embeddable+`AND m.text_hash <> ''`,
		func(s row) {
			data, sum := s.ColumnRawBlob(1), float32(0)
			if len(data) != 4*len(to) {
				unfit++
				return
			}
			for i, x := range to {
				sum += x * math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
			}
			visit(s.ColumnInt64(0), float64(sum))
		},
		r.workspace,
		model,
	)
	return unfit
}
