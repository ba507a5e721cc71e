package sync

import (
	"context"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// lookLimit is how long a question may compare the whole tree with the database. After a look
// that took longer, questions go without one for lookPause. Tests lower the limit.
var lookLimit, lookPause = 2 * time.Second, time.Minute

const unlooked = "this tree is polled, and too large to compare with the index for each question, " +
	"so the latest edits may be missing; call sync to be sure"

// look compares the whole tree with the database, for a process that gets no events. What differs becomes pending.
// It returns a warning if it could not finish.
func (v *View) look() (warning string) {
	e := v.engine
	if time.Now().Before(e.snapshot().noLookUntil) {
		return unlooked
	}
	ctx, cancel := context.WithTimeout(v.ctx, lookLimit)
	defer cancel()
	p, err := planOf(v.setup.scanner, ctx, v.Reader, []string{""}, false, false)
	changed := p.probes
	for _, f := range p.gone {
		changed = append(changed, f.Path)
	}
	for _, c := range p.candidates {
		if ctx.Err() == nil && e.hasChanged(v.setup.scanner, c) {
			changed = append(changed, c.Path)
		} else if c.Searched {
			v.touched = append(v.touched, c.Path)
		}
	}
	for i, path := range changed {
		changed[i] = strings.TrimSuffix(path, scan.PresenceProbe)
	}
	v.notice(changed...)
	switch {
	case ctx.Err() != nil && v.ctx.Err() == nil:
		e.update(func(s *state) { s.noLookUntil = time.Now().Add(lookPause) })
		return unlooked
	case err != nil:
		return "the tree cannot be compared with the index: " + err.Error()
	}
	return ""
}

// hasChanged reports whether a candidate differs on disk.
// That the process which wrote its row has other parsers is no change.
func (e *Engine) hasChanged(s *scan.Scanner, c candidate) bool {
	was := c.stored
	switch {
	case !was.IsPresent():
		return true
	case c.Unreadable != "":
		return was.Status != kb.Failed
	case was.Status == kb.Skipped && (c.Skip != "" || was.Cause == kb.NoParser):
		return false
	case c.Skip != "" && c.Cause != kb.NoParser:
		return true
	case was.Status == kb.Failed && was.Hash == "":
		return was.Stat != db.Stat{} && was.Stat != c.Stat
	case c.Stat.CtimeNs == 0 && c.Stat == was.Stat && c.Stat.MtimeNs < was.CheckedNs-int64(scan.CoarseTick):
		return false // the system has no change time; the polls, which hash every file, find an edit that keeps these
	}
	return e.compare(s, was) != Current
}
