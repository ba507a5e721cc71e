package db

// Reads returns how often a document has been read.
func (r *Reader) Reads(key string) int {
	return int(r.c.int(`SELECT reads FROM document_read WHERE workspace_id = ? AND entity_key = ?`, r.workspace, key))
}

// AddReads counts readings of a document.
func (t *Tx) AddReads(key string, reads int) {
	t.c.exec(`INSERT INTO document_read VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET reads = reads + ?3, last_read_at = ?4`, t.workspace, key, reads, t.now)
}
