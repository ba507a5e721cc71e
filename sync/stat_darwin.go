package sync

import (
	"io/fs"
	"syscall"

	"github.com/bunner-kb/bunner-kb/db"
)

// noFollowNoWait guards against a file that became a link or a pipe after it was listed.
const noFollowNoWait = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func statOf(info fs.FileInfo) db.Stat {
	stat := db.Stat{Size: info.Size(), MtimeNs: info.ModTime().UnixNano()}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		stat.CtimeNs, stat.Inode = sys.Ctimespec.Nano(), int64(sys.Ino)
	}
	return stat
}

// networkFileSystem cannot tell here: on a network mount, set watch.mode to "poll".
func networkFileSystem(string) string { return "" }
