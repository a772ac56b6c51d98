// Package outdir writes a folder of results. It replaces only files that an earlier run wrote and
// nobody has changed since, and it never leaves a file that is only partly written.
package outdir

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// Folder is a set of results being written. Nothing shows under its final name before Commit.
type Folder struct {
	path     string
	previous Listing
	manifest Manifest
	sums     map[string]string
	staging  *staging
}

// Open checks that the named files can be written, so that a long run does not fail at its end.
// A name that ends in a slash is a folder of files whose names are not yet known. The caller must
// call Discard.
func Open(path string, names ...string) (*Folder, error) {
	f := &Folder{path: path, manifest: &Listing{}, sums: map[string]string{}}
	manifest := filepath.Join(path, ManifestName)
	switch err := Read(manifest, &f.previous); {
	case errors.Is(err, errNoManifest):
		return nil, Foreign(manifest)
	case errors.Is(err, errNewer):
		return nil, err
	}
	for _, name := range names {
		check := f.mayReplace
		if strings.HasSuffix(name, "/") {
			check = f.mayFill
		}
		if err := check(name); err != nil {
			return nil, err
		}
	}
	var err error
	if f.staging, err = newStaging(path); err != nil {
		return nil, &input.Error{Where: "--out", Err: err}
	}
	return f, nil
}

// Describe gives the manifest that Commit is to complete and write. Without it there is only a Listing.
func (f *Folder) Describe(m Manifest) { f.manifest = m }

// Replaces reports whether a file is among the last run's, which Commit removes.
func (f *Folder) Replaces(path string) bool {
	file, _ := os.Stat(path)
	for name := range f.previous.Files {
		if other, err := os.Stat(filepath.Join(f.path, name)); err == nil && os.SameFile(file, other) {
			return true
		}
	}
	return false
}

// Foreign is the error for a file that is in the way.
func Foreign(path string) error {
	return input.Errorf(path, 0, "exists, and %s did not write it or it has been changed since; move it, or choose another --out", Program)
}

// mayReplace returns nil if the file is absent, or is just as the last run left it.
func (f *Folder) mayReplace(name string) error {
	path := filepath.Join(f.path, name)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return &input.Error{Where: "--out", Err: err}
	}
	if f.previous.Files[name] == "" {
		return Foreign(path)
	}
	if sum, err := Sum(path); err != nil || sum != f.previous.Files[name] {
		return Foreign(path)
	}
	return nil
}

// mayFill returns nil if a folder is absent or empty, or the last run's files in it are unchanged.
// The user may have added others to those, which Commit will not replace either.
func (f *Folder) mayFill(folder string) error {
	ours := false
	for _, name := range slices.Sorted(maps.Keys(f.previous.Files)) {
		if strings.HasPrefix(name, folder) {
			if err := f.mayReplace(name); err != nil {
				return err
			}
			ours = true
		}
	}
	path := filepath.Join(f.path, folder)
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &input.Error{Where: "--out", Err: err}
	}
	for _, e := range entries {
		if !ours && !strings.HasPrefix(e.Name(), ".") {
			return Foreign(filepath.Join(path, e.Name()))
		}
	}
	return nil
}

// Write stages one file. Its name may have a folder in it, written with a slash.
func (f *Folder) Write(name string, content func(io.Writer) error) error {
	path := filepath.Join(f.staging.files(), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := errors.Join(content(io.MultiWriter(file, sum)), file.Close()); err != nil {
		return err
	}
	f.sums[name] = hex.EncodeToString(sum.Sum(nil))
	return nil
}

// Commit replaces the last run's files with the staged ones. The manifest goes in before them, so
// that after a crash every file in the folder is still one that it lists.
func (f *Folder) Commit() error {
	names := slices.Sorted(maps.Keys(f.sums))
	for _, name := range names {
		if err := f.mayReplace(name); err != nil {
			return err
		}
	}
	*f.manifest.listing() = Listing{Program, Format, f.sums}
	listing, err := json.MarshalIndent(f.manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(f.staging.files(), ManifestName), append(listing, '\n'), 0o666); err != nil {
		return err
	}
	for name := range f.previous.Files {
		if filepath.IsLocal(name) && (f.sums[name] != "" || f.mayReplace(name) == nil) {
			if err := os.Remove(filepath.Join(f.path, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			if folder := filepath.Dir(name); folder != "." {
				removeIfEmpty(filepath.Join(f.path, folder))
			}
		}
	}
	for _, name := range append([]string{ManifestName}, names...) {
		path := filepath.Join(f.path, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(f.staging.files(), name), path); err != nil {
			return err
		}
	}
	return nil
}

func removeIfEmpty(folder string) {
	if info, err := os.Lstat(folder); err == nil && info.IsDir() {
		_ = os.Remove(folder) // fails if anything is left in it
	}
}

// Discard removes whatever is still staged.
func (f *Folder) Discard() { f.staging.remove() }
