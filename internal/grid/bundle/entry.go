// Package bundle moves a job's files as one tar stream: [Pack] on the user's machine, [Unpack] on the
// worker, [Changed] after the job, and Unpack again where the results are fetched.
//
// A bundle holds files, folders and symbolic links that stay inside it. Of a file it keeps the
// content, the time of modification and whether it is executable.
package bundle

import (
	"io/fs"
	"os"
	"path"
	"time"
)

// longestName bounds a path within a bundle, and a link's target. It is Linux's PATH_MAX, less the final NUL.
const longestName = 4095

// entry is a file, folder or link, under its clean name relative to the top of the bundle.
type entry struct {
	name     string
	mode     fs.FileMode
	size     int64
	modified time.Time
	target   string
}

func entryOf(name string, info fs.FileInfo) entry {
	e := entry{name: name, mode: info.Mode()}
	if e.mode.IsRegular() {
		e.size, e.modified = info.Size(), info.ModTime()
	}
	return e
}

func (e *entry) isLink() bool { return e.mode.Type() == fs.ModeSymlink }

// oddity names what a bundle cannot hold. It is empty for a file, folder or link.
func (e *entry) oddity() string {
	switch e.mode.Type() {
	case 0, fs.ModeDir, fs.ModeSymlink:
		return ""
	case fs.ModeNamedPipe:
		return "a named pipe"
	case fs.ModeSocket:
		return "a socket"
	default:
		return "a device"
	}
}

// permissions drops all but the executable bit.
func (e *entry) permissions() fs.FileMode {
	if e.mode&0o111 != 0 || !e.mode.IsRegular() {
		return 0o755
	}
	return 0o644
}

// cursor keeps the last folder open, since a root would look up every part of every name again.
type cursor struct {
	top    *os.Root
	name   string
	folder *os.Root
}

// at returns the folder that holds the name, valid until the next call, and the name within it.
func (c *cursor) at(name string) (folder *os.Root, base string, err error) {
	parent, base := path.Split(name)
	if parent == "" {
		return c.top, base, nil
	}
	if c.folder == nil || parent != c.name {
		c.release()
		if c.folder, err = c.top.OpenRoot(parent + "."); err != nil {
			return nil, "", err
		}
		c.name = parent
	}
	return c.folder, base, nil
}

func (c *cursor) lstat(name string) (fs.FileInfo, error) {
	folder, base, err := c.at(name)
	if err != nil {
		return nil, err
	}
	return folder.Lstat(base)
}

func (c *cursor) release() {
	if c.folder != nil {
		c.folder.Close()
		c.folder = nil
	}
}

func (c *cursor) close() {
	c.release()
	c.top.Close()
}
