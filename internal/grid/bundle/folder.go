package bundle

// Reading and removing a job's folder, whatever the job has done to it.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
)

// Remove removes a job's folder, even where the job made parts of it read-only. It follows no link.
// A folder that does not exist is no error.
func Remove(dir string) error {
	if syscall.Rmdir(dir) == nil {
		return nil
	}
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if top, err := openJobFolder(dir); err == nil {
		unlockAll(top)
		top.Close()
	}
	return os.RemoveAll(dir)
}

// unlockAll leaves it to the removal to report what stays locked.
func unlockAll(folder *os.Root) {
	names, _ := namesIn(folder)
	for _, name := range names {
		if info, err := folder.Lstat(name); err == nil && info.IsDir() {
			if inner, err := enter(folder, info); err == nil {
				unlockAll(inner)
				inner.Close()
			}
		}
	}
}

const unlocked fs.FileMode = 0o700

func openJobFolder(dir string) (*os.Root, error) {
	info, err := os.Lstat(path.Clean(dir))
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%q is not a folder", dir)
	case info.Mode()&unlocked != unlocked:
		_ = os.Chmod(dir, info.Mode()|unlocked) // if it matters, opening fails
	}
	return os.OpenRoot(dir + "/.")
}

// enter opens a folder that was found in parent. The final dot refuses a named pipe that has taken its place.
func enter(parent *os.Root, info fs.FileInfo) (*os.Root, error) {
	if info.Mode()&unlocked != unlocked {
		_ = parent.Chmod(info.Name(), info.Mode()|unlocked) // if it matters, opening fails
	}
	return parent.OpenRoot(info.Name() + "/.")
}

func namesIn(folder *os.Root) ([]string, error) {
	file, err := folder.OpenFile(".", readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

// openOutput makes a file readable just long enough to open it.
func openOutput(c *cursor, name string) (*os.File, error) {
	folder, base, err := c.at(name)
	if err != nil {
		return nil, err
	}
	file, err := folder.OpenFile(base, readFlags, 0)
	if !errors.Is(err, fs.ErrPermission) {
		return file, err
	}
	info, statErr := folder.Lstat(base)
	if statErr != nil || !info.Mode().IsRegular() || folder.Chmod(base, info.Mode()|0o400) != nil {
		return nil, err
	}
	defer func() { _ = folder.Chmod(base, info.Mode()) }()
	return folder.OpenFile(base, readFlags, 0)
}

// found is an entry of a job's folder.
type found struct {
	entry
	stamp stamp
	// end is the index after the last entry that it holds.
	end int
}

// survey is all that a job's folder holds, each folder followed by its contents.
type survey struct {
	found []found
	notes []string
}

func (s *survey) walk(folder *os.Root, prefix string) error {
	names, err := namesIn(folder)
	if err != nil {
		return err
	}
	for _, base := range names {
		if len(prefix)+len(base) > longestName {
			s.notes = append(s.notes, fmt.Sprintf("left out %.80q...: its path is longer than %d bytes", prefix+base, longestName))
		} else if err := s.visit(folder, prefix, base); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *survey) visit(folder *os.Root, prefix, base string) error {
	info, err := folder.Lstat(base)
	if err != nil {
		return err
	}
	i := len(s.found)
	f := found{entryOf(prefix+base, info), stampOf(info), i + 1}
	if f.isLink() {
		if f.target, err = folder.Readlink(base); err != nil {
			return err
		}
	}
	if s.found = append(s.found, f); !info.IsDir() {
		return nil
	}
	inner, err := enter(folder, info)
	if err != nil {
		return err
	}
	defer inner.Close()
	err = s.walk(inner, f.name+"/")
	s.found[i].end = len(s.found)
	return err
}
