package bundle_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
)

// tree maps names to contents. "-> x" is a link, "/" an empty folder and "|" a named pipe.
type tree map[string]string

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %s", err, part)
		}
	}
}

func (files tree) plant(tb testing.TB, dir string) string {
	tb.Helper()
	for name, content := range files {
		file := filepath.Join(dir, name)
		check(tb, os.MkdirAll(filepath.Dir(file), 0o755))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case isLink:
			check(tb, os.Symlink(strings.Replace(target, "$PWD", dir, 1), file))
		case content == "/":
			check(tb, os.MkdirAll(file, 0o755))
		case content == "|":
			check(tb, syscall.Mkfifo(file, 0o644))
		default:
			check(tb, os.WriteFile(file, []byte(content), 0o644))
		}
	}
	return dir
}

func treeAt(tb testing.TB, dir string) tree {
	tb.Helper()
	files := tree{}
	check(tb, filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil || file == dir {
			return err
		}
		name := file[len(dir)+1:]
		delete(files, filepath.Dir(name))
		switch d.Type() {
		case fs.ModeDir:
			files[name] = "/"
		case fs.ModeNamedPipe:
			files[name] = "|"
		case fs.ModeSymlink:
			target, err := os.Readlink(file)
			files[name] = "-> " + target
			return err
		default:
			content, err := os.ReadFile(file)
			files[name] = string(content)
			return err
		}
		return nil
	}))
	return files
}

func wantTree(t *testing.T, dir string, want tree) {
	t.Helper()
	if got := treeAt(t, dir); !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// sourcesIn names each source by its path within dir.
func sourcesIn(dir string, names ...string) (sources []bundle.Source) {
	for _, name := range names {
		sources = append(sources, bundle.Source{Path: filepath.Join(dir, name), Name: name})
	}
	return sources
}

func packed(tb testing.TB, sources []bundle.Source) []byte {
	tb.Helper()
	var stream bytes.Buffer
	check(tb, bundle.Pack(&stream, sources))
	return stream.Bytes()
}

func unpacked(t *testing.T, stream []byte) (string, bundle.Listing) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new")
	listing, err := bundle.Unpack(bytes.NewReader(stream), dir, bundle.Options{})
	check(t, err)
	return dir, listing
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// asOrdinaryUser makes permissions count for the rest of the test.
func asOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		return
	}
	if err := syscall.Seteuid(65534); err != nil {
		t.Skip("cannot give up root: ", err)
	}
	t.Cleanup(func() { check(t, syscall.Seteuid(0)) })
}
