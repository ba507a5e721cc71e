package notefiles

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

const (
	notesFolder     = workfile.NotesFolder + "/annotations"
	trashFolder     = workfile.NotesFolder + "/trash/annotations"
	cyclesFolder    = workfile.NotesFolder + "/cycles"
	bundlesFolder   = workfile.NotesFolder + "/bundles"
	revisionsFolder = workfile.NotesFolder + "/revisions"
	contentsFolder  = workfile.NotesFolder + "/snapshots"
)

// Store reads the records of a workspace. It writes nothing: the Save methods return changes for the caller to apply.
type Store struct{ workfile.Root }

// readExisting is Read for a file that must be there.
func (s Store) readExisting(file string) ([]byte, error) {
	data, err := s.Read(file)
	if err == nil && data == nil {
		err = workfile.Refusef("%s is missing", file)
	}
	return data, err
}

func (s Store) load(file string, into record) error {
	data, err := s.readExisting(file)
	if err == nil {
		err = decode(file, data, into)
	}
	if id, _, _ := strings.Cut(path.Base(file), "."); err == nil && into.header().ID != id {
		err = malformed(file, errors.New("its id is not its name"))
	}
	if n, isNote := into.(*Note); isNote && err == nil {
		if err = n.check(); err != nil {
			return malformed(file, err)
		}
		n.Deleted.IsDeleted = n.Deleted.IsDeleted || path.Dir(file) == trashFolder
	}
	return err
}

func (n *Note) check() error {
	switch a := n.Anchor; {
	case n.Status != Open && n.Status != Resolved:
		return fmt.Errorf("its status is neither %s nor %s", Open, Resolved)
	case a.Kind == OnEntity && a.EntityKey != "",
		a.Kind == OnQuote && a.Path != "" && strings.TrimSpace(a.Quote) != "",
		a.Kind == OnSection && a.Path != "":
		return nil
	}
	return errors.New("its anchor lacks its kind, path, quote or entityKey")
}

// files lists the records in some folders.
func (s Store) files(folders ...string) (files []string, err error) {
	for _, folder := range folders {
		entries, err := s.List(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".json") && name[0] != '.' {
				files = append(files, folder+"/"+name)
			}
		}
	}
	return files, nil
}

// loadAll returns the records that can be read, the oldest first, and an error for each file that cannot.
func loadAll[T any, R interface {
	*T
	record
}](s Store, folders ...string) (all []R, problems []error) {
	files, err := s.files(folders...)
	if err != nil {
		return nil, []error{err}
	}
	for _, file := range files {
		r := R(new(T))
		if err := s.load(file, r); err != nil {
			problems = append(problems, err)
		} else {
			all = append(all, r)
		}
	}
	return all, problems
}

// find loads the record whose ID is given, or begins or ends with it.
func (s Store) find(what, given string, into record, folders ...string) error {
	const shortest = 6
	files, err := s.files(folders...)
	files = slices.DeleteFunc(files, func(file string) bool {
		id := strings.TrimSuffix(path.Base(file), ".json")
		return id != given && (len(given) < shortest || !strings.HasPrefix(id, given) && !strings.HasSuffix(id, given))
	})
	switch {
	case err != nil:
		return err
	case len(files) == 0:
		return workfile.Refusef("there is no %s with the id %q", what, text.Clip(given, 60))
	case len(files) > 1:
		return workfile.Refusef("%q may mean %s", given, strings.Join(files[:2], " or "))
	}
	return s.load(files[0], into)
}

// Notes returns the deleted notes if deleted is set, and otherwise the rest.
func (s Store) Notes(deleted bool) ([]*Note, []error) {
	folders := []string{notesFolder}
	if deleted {
		folders = append(folders, trashFolder)
	}
	notes, problems := loadAll[Note](s, folders...)
	return slices.DeleteFunc(notes, func(n *Note) bool { return n.Deleted.IsDeleted != deleted }), problems
}

// Note finds a note by its ID or a part of it, also in the trash.
func (s Store) Note(id string) (*Note, error) {
	n := &Note{}
	return n, s.find("note", id, n, notesFolder, trashFolder)
}

// Cycles returns every cycle, open or closed.
func (s Store) Cycles() ([]*Cycle, []error) { return loadAll[Cycle](s, cyclesFolder) }

// Cycle finds a cycle by its ID or a part of it. With an empty ID it returns the only open cycle.
func (s Store) Cycle(id string) (*Cycle, error) {
	if id != "" {
		c := &Cycle{}
		return c, s.find("review cycle", id, c, cyclesFolder)
	}
	all, problems := s.Cycles()
	all = slices.DeleteFunc(all, func(c *Cycle) bool { return c.Status != Open })
	switch {
	case problems != nil:
		return nil, problems[0]
	case len(all) == 0:
		return nil, workfile.Refusef("no review cycle is open; start one")
	case len(all) > 1:
		return nil, workfile.Refusef("%d review cycles are open, such as %s and %s; name one", len(all), all[0].ID, all[1].ID)
	}
	return all[0], nil
}

// Revision finds a revision by its ID or a part of it, and reads its patch.
func (s Store) Revision(id string) (r *Revision, patch string, err error) {
	r = &Revision{}
	if err := s.find("revision", id, r, revisionsFolder); err != nil {
		return nil, "", err
	}
	data, err := s.readExisting(patchPath(r.ID))
	return r, string(data), err
}

// Bundle reads the metadata of a bundle.
func (s Store) Bundle(id string) (*BundleMeta, error) {
	b := &BundleMeta{}
	return b, s.load(bundlesFolder+"/"+id+".meta.json", b)
}

// Settings reads config.json, and returns the zero value if there is none.
func (s Store) Settings() (settings Settings, err error) {
	const file = workfile.NotesFolder + "/config.json"
	data, err := s.Read(file)
	if err == nil && data != nil {
		err = decode(file, data, &settings)
	}
	return settings, err
}

// save returns the changes that write a record to file, and remove the file that it was read from if that is another.
func save(r record, file string) []workfile.Change {
	h := r.header()
	if h.path == "" || h.path == file {
		return []workfile.Change{{Path: file, Before: h.stored, After: encode(r)}}
	}
	return []workfile.Change{{Path: file, After: encode(r)}, {Path: h.path, Before: h.stored}}
}

// File returns where a note belongs.
func (n *Note) File() string {
	if n.Deleted.IsDeleted {
		return trashFolder + "/" + n.ID + ".json"
	}
	return notesFolder + "/" + n.ID + ".json"
}

// Save stores a note that has been changed.
func (n *Note) Save() []workfile.Change {
	n.UpdatedAt = Now()
	return save(n, n.File())
}

// Save stores a cycle.
func (c *Cycle) Save() []workfile.Change { return save(c, cyclesFolder+"/"+c.ID+".json") }

func patchPath(id string) string { return revisionsFolder + "/" + id + ".patch" }

// Save stores a new revision.
func (r *Revision) Save(patch string) []workfile.Change {
	r.Patch = patchPath(r.ID)
	return append([]workfile.Change{{Path: r.Patch, After: []byte(patch)}}, save(r, revisionsFolder+"/"+r.ID+".json")...)
}

// Paths returns the paths of a bundle's prompt, its JSON and its metadata.
func (b *BundleMeta) Paths() []string {
	base := bundlesFolder + "/" + b.ID
	return []string{base + ".md", base + ".json", base + ".meta.json"}
}

// Save stores a new bundle.
func (b *BundleMeta) Save(prompt, data []byte) []workfile.Change {
	b.Files.Prompt, b.Files.JSON = b.Paths()[0], b.Paths()[1]
	return append(
		[]workfile.Change{{Path: b.Files.Prompt, After: prompt}, {Path: b.Files.JSON, After: data}},
		save(b, b.Paths()[2])...)
}

// IsIntact reports whether a bundle's files still match their checksums.
func (s Store) IsIntact(b *BundleMeta) bool {
	prompt, _ := s.Read(b.Paths()[0]) // an unreadable file fails the comparison below
	data, _ := s.Read(b.Paths()[1])
	return b.Checksums == Checksums{Prompt: workfile.Hash(prompt), JSON: workfile.Hash(data)}
}

// Stamp changes whenever a note does. ok is false while one is too new for its time to tell.
func (s Store) Stamp() (stamp string, ok bool) {
	entries, err := s.List(notesFolder)
	var all []byte
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !disk.IsSettled(info.ModTime()) {
			return "", false
		}
		all = strconv.AppendInt(append(all, entry.Name()...), info.ModTime().UnixNano()+info.Size(), 36)
	}
	return string(all), err == nil
}
