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

	"github.com/gridmarket-go/gridmarket/internal/input"
)

const (
	manifestName = "manifest.json"
	// Format is the version of the layout of a result folder.
	Format = 1
)

// manifest says what wrote a folder, and lists its files with their SHA-256 sums.
type manifest struct {
	Program string            `json:"program"`
	Format  int               `json:"format"`
	Files   map[string]string `json:"files"`
}

const program = "market-sim"

// Folder is a set of results being written. Nothing shows under its final name before Commit.
type Folder struct {
	path     string
	previous manifest
	sums     map[string]string
	staging  string
}

// Open checks that the named files can be written, so that a long run does not fail at its end.
// The caller must call Discard.
func Open(path string, names ...string) (*Folder, error) {
	f := &Folder{path: path, sums: map[string]string{}}
	text, err := os.ReadFile(filepath.Join(path, manifestName))
	if err == nil && (json.Unmarshal(text, &f.previous) != nil || f.previous.Program != program) {
		return nil, foreign(filepath.Join(path, manifestName))
	}
	for _, name := range names {
		if err := f.mayReplace(name); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, &input.Error{Where: "--out", Err: err}
	}
	if f.staging, err = os.MkdirTemp(path, ".incomplete-"); err != nil {
		return nil, &input.Error{Where: "--out", Err: err}
	}
	return f, nil
}

func foreign(path string) error {
	return input.Errorf(path, 0, "exists, and %s did not write it or it has been changed since; move it, or choose another --out", program)
}

// mayReplace returns nil if the file is absent, or is just as the last run left it.
func (f *Folder) mayReplace(name string) error {
	path := filepath.Join(f.path, name)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return &input.Error{Where: "--out", Err: err}
	}
	defer file.Close()
	if f.previous.Files[name] == "" {
		return foreign(path)
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil || hex.EncodeToString(sum.Sum(nil)) != f.previous.Files[name] {
		return foreign(path)
	}
	return nil
}

// Write stages one file. Its name may have a folder in it, written with a slash.
func (f *Folder) Write(name string, content func(io.Writer) error) error {
	path := filepath.Join(f.staging, name)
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
	listing, err := json.MarshalIndent(manifest{program, Format, f.sums}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(f.staging, manifestName), append(listing, '\n'), 0o666); err != nil {
		return err
	}
	for name := range f.previous.Files {
		if filepath.IsLocal(name) && (f.sums[name] != "" || f.mayReplace(name) == nil) {
			if err := os.Remove(filepath.Join(f.path, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	for _, name := range append([]string{manifestName}, names...) {
		path := filepath.Join(f.path, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(f.staging, name), path); err != nil {
			return err
		}
	}
	return nil
}

// Discard removes whatever is still staged.
func (f *Folder) Discard() { _ = os.RemoveAll(f.staging) } // a leftover is hidden, and named as incomplete
