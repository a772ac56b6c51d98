package bundle

import (
	"archive/tar"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Selection is the part of a job's folder that goes back to its user.
type Selection struct {
	// Files and Bytes count as [Options] do, so Files includes folders and links.
	Files int
	Bytes int64
	// Notes tell the user what was left out, and which patterns matched nothing.
	Notes []string

	dir     string
	entries []entry
}

// Pack writes the selection as a bundle. It can be repeated, and gives the same bytes each time.
func (s Selection) Pack(w io.Writer) error {
	if len(s.entries) == 0 {
		return tar.NewWriter(w).Close()
	}
	top, err := openJobFolder(s.dir)
	if err != nil {
		return err
	}
	c := cursor{top: top}
	defer c.close()
	return write(w, s.entries, func(name string) (*os.File, error) { return openOutput(&c, name) })
}

// Changed selects what a job has created or changed in dir since it was staged.
//
// With patterns it selects what they match instead, changed or not. A pattern is a path relative to
// dir, or a glob in which ** spans folders. A folder brings all that it holds, and a link what it leads to.
//
// Folders that the job locked are unlocked. Links that leave dir, sockets and pipes are left out, with a note.
func Changed(dir string, staged Listing, patterns []string) (Selection, error) {
	top, err := openJobFolder(dir)
	if err != nil {
		return Selection{}, err
	}
	defer top.Close()
	var s selector
	if err := s.walk(top, ""); err != nil {
		return Selection{}, fmt.Errorf("listing the job's files: %w", err)
	}
	s.prepare(dir)
	for _, pattern := range patterns {
		if !s.chooseMatches(path.Clean(pattern)) {
			s.notes = append(s.notes, fmt.Sprintf("no file matches %q", pattern))
		}
	}
	if len(patterns) == 0 {
		for i, f := range s.found {
			before, wasStaged := staged[f.name]
			s.chosen[i] = !wasStaged || before != f.stamp
		}
	}
	return s.selection(dir), nil
}

type selector struct {
	survey
	index map[string]int
	// A link can be chosen for the sake of one file behind it. It is followed once all behind it is chosen.
	chosen, followed []bool
	tops             []string
}

func (s *selector) prepare(dir string) {
	n := len(s.found)
	s.index, s.chosen, s.followed = make(map[string]int, n), make([]bool, n), make([]bool, n)
	for i, f := range s.found {
		s.index[f.name] = i
		if path.IsAbs(f.target) && s.tops == nil {
			// A job may know its folder by either path.
			absolute, errAbs := filepath.Abs(dir)
			if actual, err := realPath(dir); err == nil && errAbs == nil {
				s.tops = []string{absolute, actual}
			}
		}
	}
}

// resolve also returns the links on the way.
func (s *selector) resolve(name string) (destination string, links []int, inside bool) {
	destination, inside = resolver{tops: s.tops, readlink: func(name string) string {
		i, exists := s.index[name]
		if !exists || !s.found[i].isLink() {
			return ""
		}
		links = append(links, i)
		return s.found[i].target
	}}.resolve(name)
	return destination, links, inside
}

func (s *selector) chooseMatches(pattern string) (matched bool) {
	if path.IsAbs(pattern) {
		return false
	}
	if s.choosePath(pattern) { // a file's own name wins, even if it looks like a glob
		return true
	}
	for i, f := range s.found {
		if ok, _ := doublestar.Match(pattern, f.name); ok { // a malformed glob matches nothing
			s.choose(i, f.end)
			matched = true
		}
	}
	return matched
}

// choosePath chooses what a name leads to and the links on the way, and reports whether there is such a thing.
func (s *selector) choosePath(name string) bool {
	destination, links, inside := s.resolve(name)
	i, exists := s.index[destination]
	switch {
	case exists:
		s.choose(i, s.found[i].end)
	case inside && destination == ".":
		s.choose(0, len(s.found))
	default:
		if _, dangling := s.index[name]; !dangling {
			return false
		}
	}
	for _, link := range links {
		s.chosen[link] = true
	}
	return true
}

func (s *selector) choose(from, to int) {
	for i := from; i < to; i++ {
		if s.chosen[i] = true; s.found[i].isLink() && !s.followed[i] {
			s.followed[i] = true
			s.choosePath(s.found[i].name)
		}
	}
}

func (s *selector) selection(dir string) Selection {
	// Backwards, each entry can pass the choice on to its folder.
	for i, f := range slices.Backward(s.found) {
		if parent, exists := s.index[path.Dir(f.name)]; exists && s.chosen[i] {
			s.chosen[parent] = true
		}
	}
	selected := Selection{dir: dir, Notes: s.notes}
	for i, f := range s.found {
		if !s.chosen[i] {
			continue
		}
		if e, problem := s.portable(f.entry); problem != "" {
			selected.Notes = append(selected.Notes, fmt.Sprintf("left out %q: it is %s", f.name, problem))
		} else {
			selected.entries = append(selected.entries, e)
			selected.Files++
			selected.Bytes += min(e.size, math.MaxInt64-selected.Bytes) // sparse files can add up to anything
		}
	}
	return selected
}

// portable returns the entry as a bundle holds it, or what keeps it out.
func (s *selector) portable(e entry) (_ entry, problem string) {
	if !e.isLink() {
		return e, e.oddity()
	}
	destination, _, inside := s.resolve(e.name)
	if inside && !isPlain(e.name, e.target) {
		e.target = plainTarget(e.name, destination)
	}
	if !inside || len(e.target) > longestName {
		return e, fmt.Sprintf("a link to %q, which leads out of the job's folder", e.target)
	}
	return e, ""
}
