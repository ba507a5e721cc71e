package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrNoRoot says that no root was given and the implied one is too broad to index.
var ErrNoRoot = errors.New("pass --root DIR, or run from inside a project")

// FindRoot returns the absolute root, with symbolic links resolved. Without a given one it is the nearest
// folder upward that holds a configuration file, else a .git entry, else the current folder.
func FindRoot(given string) (string, error) {
	if given != "" {
		return realFolder(given)
	}
	root, err := realFolder(".")
	if err != nil {
		return "", err
	}
	for _, marker := range []string{FileName, ".git"} {
		if dir := nearest(root, marker); dir != "" {
			root = dir
			break
		}
	}
	return root, CheckImplied(root)
}

// CheckImplied refuses the top of a file system and the home folder as roots that nobody named.
func CheckImplied(root string) error {
	home, _ := os.UserHomeDir()
	if home, _ = filepath.EvalSymlinks(home); root == home || root == filepath.Dir(root) {
		return fmt.Errorf("%s is not a project and is never indexed unasked: %w", root, ErrNoRoot)
	}
	return nil
}

func realFolder(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return "", fmt.Errorf("find the root %s: %w", dir, err)
	}
	if info, err := os.Stat(abs); err != nil || !info.IsDir() {
		return "", fmt.Errorf("the root %s is not a folder", dir)
	}
	return abs, nil
}

func nearest(dir, marker string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}
