package db

import (
	"bufio"
	"io"
	"strings"
)

// dumpSections are the queries of Dump, each with its own total order.
var dumpSections = []string{
	`SELECT 'entity', e.entity_key, t.name, p.entity_key, f.path || ':' || e.line, e.summary, nullif(json_remove(e.meta, '$.aliases'), '{}')
	FROM entity e JOIN entity_type t ON t.id = e.entity_type_id LEFT JOIN entity p ON p.id = e.parent_id LEFT JOIN file f ON f.id = e.file_id
	WHERE e.workspace_id = ? AND NOT e.is_deleted ORDER BY 2`,

	`SELECT 'source', e.entity_key, s.kind, s.file_path || ':' || s.line_start || '-' || s.line_end
	FROM entity e JOIN source s ON s.entity_id = e.id
	WHERE e.workspace_id = ? AND NOT e.is_deleted ORDER BY 2, s.file_path, s.ordinal`,

	`SELECT 'fact', e.entity_key, t.name, a.fact_key, f.path || ':' || (a.lines ->> 0) || '-' || (a.lines ->> 1), a.payload_text, a.payload_json
	FROM entity e JOIN own_fact a ON a.entity_id = e.id JOIN fact_type t ON t.id = a.fact_type_id LEFT JOIN file f ON f.id = a.file_id
	WHERE e.workspace_id = ? AND NOT e.is_deleted ORDER BY 2, 3, 4`,

	`SELECT 'relation', v.src, v.relation_type, v.via, v.dst, v.strength, r.meta
	FROM v_relation v JOIN relation r ON r.id = v.relation_id WHERE v.workspace_id = ? ORDER BY 2, 3, 4, 5, 6`,

	`SELECT 'evidence', v.src, v.relation_type, v.via, v.dst, f.path || ':' || trim(a.lines, '[]'), a.fact_key, a.payload_text
	FROM v_relation v JOIN evidence_fact a ON a.id = v.relation_id LEFT JOIN file f ON f.id = a.file_id
	WHERE v.workspace_id = ? ORDER BY 2, 3, 4, 5, 7`,

	`SELECT 'site', s.entity_key, x.via, d.entity_key, f.path || ':' || trim(x.lines, '[]')
	FROM site x JOIN entity s ON s.id = x.src_entity_id JOIN entity d ON d.id = x.dst_entity_id JOIN file f ON f.id = x.file_id
	WHERE f.workspace_id = ? ORDER BY 2, 3, 4, 5`,

	`SELECT 'route', r.method, r.path, (SELECT group_concat(value, ' ') FROM json_each(r.targets)), 'on', r.router, f.path || ':' || r.line, r.name
	FROM route r JOIN file f ON f.id = r.file_id WHERE f.workspace_id = ? ORDER BY f.path, r.ordinal`,

	`SELECT 'entry', entity_key, extent, reason, file_path FROM v_entry_point WHERE workspace_id = ? ORDER BY 2, 3, 5`,

	`SELECT 'unresolved', e.entity_key, u.name, f.path || ':' || trim(u.lines, '[]'), u.reason
	FROM unresolved u JOIN entity e ON e.id = u.entity_id JOIN file f ON f.id = u.file_id WHERE e.workspace_id = ? ORDER BY 2, 3, 4, 5`,
}

var dumpEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// Dump writes the live graph as lines of tab-separated fields, the first of which says what the line is.
// It holds nothing that depends on history or place, so equal files give equal text.
func (r *Reader) Dump(to io.Writer) error {
	w := bufio.NewWriter(to)
	var fields []string
	for _, sql := range dumpSections {
		r.c.each(sql, func(s row) {
			fields = fields[:0]
			for i := range s.ColumnCount() {
				fields = append(fields, dumpEscaper.Replace(s.ColumnText(i)))
			}
			_, _ = w.WriteString(strings.TrimRight(strings.Join(fields, "\t"), "\t") + "\n") // Flush reports the error
		}, r.workspace)
	}
	return w.Flush()
}
