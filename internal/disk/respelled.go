package disk

import (
	"io/fs"
	"os"
	"path"
	"sync"
	"time"
)

// listing holds the normal forms of those names in a folder that are spelled otherwise.
type listing struct {
	folder    fs.FileInfo
	respelled map[string]bool
}

// listings spares each missing name that is not ASCII the reading of its whole folder.
var listings = struct {
	sync.Mutex
	byPath map[string]listing
}{byPath: map[string]listing{}}

// mayRespell reports whether a folder may have a name in another normal form.
func (r Root) mayRespell(folder, name string) bool {
	const mostKept = 256
	info, err := r.Lstat(path.Join(".", folder))
	if err != nil || !IsSettled(info.ModTime()) {
		return true
	}
	listings.Lock()
	defer listings.Unlock()
	known, ok := listings.byPath[folder]
	if !ok || !os.SameFile(known.folder, info) || !known.folder.ModTime().Equal(info.ModTime()) {
		names, err := r.names(folder)
		if err != nil {
			return true
		}
		known = listing{folder: info, respelled: map[string]bool{}}
		for _, name := range names {
			if normal := NormalName(name); normal != name {
				known.respelled[normal] = true
			}
		}
		if len(listings.byPath) >= mostKept {
			clear(listings.byPath)
		}
		listings.byPath[folder] = known
	}
	return known.respelled[name]
}

// IsSettled reports whether a further change would get a later time, however coarse the file system's clock is.
func IsSettled(changed time.Time) bool {
	if changed.Nanosecond() == 0 {
		return time.Since(changed) > 2*time.Second
	}
	return time.Since(changed) > 50*time.Millisecond
}
