package db

// LastIntegrityCheck returns the JSON that the last scheduled check left, or nothing.
func (r *Reader) LastIntegrityCheck() string { return r.c.setting("integrity") }
