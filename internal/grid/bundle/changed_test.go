package bundle_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
)

// fetch brings a job's results into a new folder, with no more room than the selection says it needs.
func fetch(t *testing.T, dir string, staged bundle.Listing, patterns ...string) (fetched string, notes []string) {
	t.Helper()
	s, err := bundle.Changed(dir, staged, patterns)
	check(t, err)
	var stream bytes.Buffer
	check(t, s.Pack(&stream))
	fetched = t.TempDir()
	listing, err := bundle.Unpack(&stream, fetched, bundle.Options{MaxBytes: s.Bytes, MaxFiles: s.Files})
	if check(t, err); len(listing) != s.Files {
		t.Errorf("%d files were counted, and %d sent", s.Files, len(listing))
	}
	return fetched, s.Notes
}

func stage(t *testing.T, inputs tree) (string, bundle.Listing) {
	return unpacked(t, packed(t, sourcesIn(inputs.plant(t, t.TempDir()), ".")))
}

func TestOnlyWhatTheJobChangedGoesBack(t *testing.T) {
	dir, staged := stage(t, tree{"fit.py": "1", "data/kept": "2", "data/edited": "3", "data/gone": "4", "l": "-> fit.py", "idle": "/", "swapped": "/"})
	fetched, _ := fetch(t, dir, staged)
	wantTree(t, fetched, tree{})

	before, _ := os.Stat(dir + "/data/edited")
	time.Sleep(20 * time.Millisecond) // file times move in ticks
	check(t, os.Remove(dir+"/data/gone"))
	check(t, os.Remove(dir+"/swapped"))
	made := tree{"data/edited": "5", "out/a/b": "6", "out/empty": "/", "swapped": "7", "m": "-> data/kept"}
	made.plant(t, dir)
	check(t, os.Chtimes(dir+"/data/edited", before.ModTime(), before.ModTime()))
	fetched, _ = fetch(t, dir, staged)
	wantTree(t, fetched, made)
}

func TestPatterns(t *testing.T) {
	dir, staged := stage(t, tree{"in.csv": "1"})
	tree{"a.csv": "2", "run/b.csv": "3", "run/5.pt": "4", "best": "-> latest/5.pt", "latest": "-> run", "x[1]": "5", "x1": "6", "void": "-> none"}.plant(t, dir)
	for pattern, want := range map[string]tree{
		"*.csv":        {"in.csv": "1", "a.csv": "2"},
		"**/b.{csv,x}": {"run/b.csv": "3"},
		"./run/":       {"run/b.csv": "3", "run/5.pt": "4"},
		"r*":           {"run/b.csv": "3", "run/5.pt": "4"},
		"x[1]":         {"x[1]": "5"},
		"void":         {"void": "-> none"},
		"latest/b.csv": {"latest": "-> run", "run/b.csv": "3"},
		"bes?":         {"best": "-> latest/5.pt", "latest": "-> run", "run/5.pt": "4"},
		".":            treeAt(t, dir),
	} {
		fetched, notes := fetch(t, dir, staged, pattern)
		if wantTree(t, fetched, want); notes != nil {
			t.Errorf("%s: %q", pattern, notes)
		}
	}
	fetched, notes := fetch(t, dir, staged, "*.png", "../*", "/a.csv", "[")
	if wantTree(t, fetched, tree{}); len(notes) != 4 || notes[0] != `no file matches "*.png"` {
		t.Errorf("got %q", notes)
	}
}

func TestWhatCannotGoBackIsNoted(t *testing.T) {
	dir := tree{"secret": "s", "job": "/"}.plant(t, t.TempDir()) + "/job"
	tree{
		"d/f": "f", "d/absolute": "-> $PWD/d/f", "d/detour": "-> ../d/../d/f", "here": "-> .", "loop": "-> loop",
		"pipe": "|", "out": "-> ..", "chain": "-> out/secret", "trick": "-> here/../secret", "climb": "-> $PWD/../secret",
	}.plant(t, dir)
	t.Chdir(dir)
	socket, err := net.Listen("unix", "socket")
	check(t, err)
	defer socket.Close()
	fetched, notes := fetch(t, dir, nil)
	wantTree(t, fetched, tree{"d/f": "f", "d/absolute": "-> f", "d/detour": "-> f", "here": "-> .", "loop": "-> loop"})
	var named []string
	for _, note := range notes {
		named = append(named, strings.Split(note, `"`)[1])
	}
	if !slices.Equal(named, []string{"chain", "climb", "out", "pipe", "socket", "trick"}) {
		t.Errorf("got %q", notes)
	}
	fetched, _ = fetch(t, dir, nil, "out/secret", "out/*", "chain")
	wantTree(t, fetched, tree{})
}

func TestAFileSwappedAfterTheSelectionIsNotRead(t *testing.T) {
	for _, swap := range []tree{{"d/f": "|"}, {"d/f": "-> ../../f"}, {"d": "-> .."}, {"d": "|"}} {
		dir := tree{"f": "s", "job/d/f": "1"}.plant(t, t.TempDir()) + "/job"
		s, err := bundle.Changed(dir, nil, nil)
		check(t, err)
		check(t, os.RemoveAll(dir+"/d"))
		swap.plant(t, dir)
		wantError(t, s.Pack(io.Discard), `"d/f"`)
	}
}

func TestPathsBeyondTheLimitAreNotedAndRemoved(t *testing.T) {
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	check(t, err)
	defer root.Close()
	check(t, root.MkdirAll(strings.Repeat(strings.Repeat("d", 250)+"/", 20), 0o755))
	if _, notes := fetch(t, dir, nil); len(notes) != 1 {
		t.Errorf("got %q", notes)
	}
	check(t, bundle.Remove(dir))
}

func TestLockedFilesAreReadAndRemoved(t *testing.T) {
	asOrdinaryUser(t)
	files := tree{"a/b/f": "1", "c/g": "2"}
	top := tree{"keep/x": "3", "job/out": "-> ../keep"}.plant(t, t.TempDir())
	dir := files.plant(t, top+"/job")
	lock := func() {
		check(t, os.Chmod(dir+"/c", 0o500))
		for _, name := range []string{"/a/b/f", "/a/b", "/a", ""} {
			check(t, os.Chmod(dir+name, 0))
		}
	}
	lock()
	fetched, _ := fetch(t, dir, nil)
	wantTree(t, fetched, files)
	lock()
	check(t, bundle.Remove(dir))
	check(t, bundle.Remove(dir))
	wantTree(t, top, tree{"keep/x": "3"})
}
