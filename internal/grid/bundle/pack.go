package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Source is a file or folder at Path, to be stored under the relative Name. A folder's Name may be ".".
type Source struct{ Path, Name string }

// Pack writes a user's inputs as a bundle. The same files give the same bytes, in whatever order
// and however often the sources name them.
//
// A source that is a symbolic link is followed. A link within a folder stays a link, with its target
// made relative where needed, and is an error if it leaves the sources.
func Pack(w io.Writer, sources []Source) error {
	in := inputs{origins: map[string]origin{".": {mode: fs.ModeDir}}, named: map[string]bool{}}
	sources, err := in.normalise(sources)
	if err != nil {
		return err
	}
	for _, s := range sources {
		if err := in.addSource(s); err != nil {
			return err
		}
	}
	for i := range in.entries {
		if e := &in.entries[i]; e.isLink() {
			if e.target, err = in.targetOf(e.name); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(in.entries, func(a, b entry) int { return compareNames(a.name, b.name) })
	return write(w, in.entries, func(name string) (*os.File, error) { return os.OpenFile(in.origins[name].path, readFlags, 0) })
}

type inputs struct {
	named map[string]bool
	// sources are those that have been added.
	sources []Source
	entries []entry
	origins map[string]origin
}

// origin is where an entry comes from. A folder that only holds a source has no path.
type origin struct {
	path string
	mode fs.FileMode
}

// normalise frees the paths of links, and puts each source after any whose name holds it.
func (in *inputs) normalise(sources []Source) ([]Source, error) {
	sources = slices.Clone(sources)
	for i, s := range sources {
		if !filepath.IsLocal(s.Name) {
			return nil, fmt.Errorf("cannot store %q as %q: the name must be relative, and stay inside the job's folder", s.Path, s.Name)
		}
		actual, err := realPath(s.Path)
		if err != nil {
			return nil, fmt.Errorf("input %q: %w", s.Path, err)
		}
		sources[i] = Source{actual, path.Clean(s.Name)}
		in.named[sources[i].Name] = true
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return cmp.Or(compareNames(path.Join("/", a.Name), path.Join("/", b.Name)), cmp.Compare(a.Path, b.Path))
	})
	return slices.Compact(sources), nil
}

// compareNames puts what a folder holds straight after it, which is the order that tar expects.
func compareNames(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
}

func realPath(name string) (string, error) {
	if name != "" && !filepath.IsAbs(name) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = here + "/" + name // Join would apply ".." before the links are followed
	}
	if _, err := os.Stat(name); err != nil {
		return "", errors.Unwrap(err)
	}
	return filepath.EvalSymlinks(name)
}

func (in *inputs) addSource(s Source) error {
	for i, c := range []byte(s.Name) {
		if c != '/' {
			continue
		}
		if parent := in.origins[s.Name[:i]]; parent.mode.Type() == fs.ModeSymlink {
			if reached, _ := realPath(parent.path + s.Name[i:]); reached == s.Path {
				return nil // the link already leads to it
			}
		}
		if err := in.add(entry{name: s.Name[:i], mode: fs.ModeDir}, ""); err != nil {
			return err
		}
	}
	in.sources = append(in.sources, s)
	return filepath.WalkDir(s.Path, func(file string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rest, _ := below(s.Path, file)
		name := path.Join(s.Name, rest)
		if d.Type() == fs.ModeSymlink && in.named[name] {
			return nil // it is followed as a source of its own
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		return in.add(entryOf(name, info), file)
	})
}

func (in *inputs) add(e entry, file string) error {
	earlier, taken := in.origins[e.name]
	switch {
	case e.oddity() != "":
		return fmt.Errorf("%q is %s, which cannot be sent; name only files and the folders that don't hold it", file, e.oddity())
	case len(e.name) > longestName:
		return fmt.Errorf("the name of %q is longer than %d bytes", file, longestName)
	case !taken:
		in.origins[e.name], in.entries = origin{file, e.mode}, append(in.entries, e)
	case earlier.path != file && (!earlier.mode.IsDir() || !e.mode.IsDir()):
		return fmt.Errorf("two different inputs would both be stored as %q; rename one", e.name)
	}
	return nil
}

// targetOf returns a link's target as the bundle holds it.
func (in *inputs) targetOf(name string) (string, error) {
	link := in.origins[name].path
	target, err := os.Readlink(link)
	if err != nil {
		return "", err
	}
	for _, s := range in.sources {
		if rest, ok := below(s.Path, link); ok && path.Join(s.Name, rest) == name && isPlain(path.Clean(rest), target) {
			return target, nil
		}
	}
	if destination, found := destinationOf(link, target); found {
		for _, s := range in.sources {
			if rest, ok := below(s.Path, destination); ok {
				return plainTarget(name, path.Join(s.Name, rest)), nil
			}
		}
	}
	return "", fmt.Errorf("the link %q leads to %q, outside the inputs; name the link as an input too, to send a copy of its target, or remove it", link, target)
}

// destinationOf allows the last part of the target to be missing, as the job may yet create it.
func destinationOf(link, target string) (string, bool) {
	if destination, err := realPath(link); err == nil {
		return destination, true
	}
	if !path.IsAbs(target) {
		target = path.Dir(link) + "/" + target
	}
	parent, base := path.Split(target)
	folder, err := realPath(parent)
	return path.Join(folder, base), err == nil
}
