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
		stat.CtimeNs, stat.Inode = sys.Ctim.Nano(), int64(sys.Ino)
	}
	return stat
}

// networkFileSystem names the kind of remote file system that holds a folder, or nothing.
func networkFileSystem(dir string) string {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil {
		return ""
	}
	return map[uint32]string{0x6969: "NFS", 0xFF534D42: "CIFS", 0xFE534D42: "SMB", 0x01021997: "9P"}[uint32(stat.Type)]
}
