package bundle_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
)

func file(name string) tar.Header {
	return tar.Header{Typeflag: tar.TypeReg, Name: name, Size: 3, Mode: 0o7777}
}

func link(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

// forged returns nil if tar cannot write the headers.
func forged(headers ...tar.Header) []byte {
	var stream bytes.Buffer
	w := tar.NewWriter(&stream)
	for _, h := range headers {
		if w.WriteHeader(&h) != nil {
			return nil
		}
		_, _ = w.Write([]byte("new")[:h.Size])
	}
	w.Close()
	return stream.Bytes()
}

// occupied is a destination, "in", that already holds links of its owner's.
var occupied = tree{"outside/secret": "s", "in/mine": "old", "in/sub/exit": "-> ../../outside", "in/alias": "-> sub"}

var faulty = []struct {
	want    string
	headers []tar.Header
}{
	{"leaves the folder", []tar.Header{file("../outside/x")}},
	{"leaves the folder", []tar.Header{file("a/../../x")}},
	{"leaves the folder", []tar.Header{file("/x")}},
	{"could leave", []tar.Header{link("l", "/")}},
	{"could leave", []tar.Header{link("a/l", "../..")}},
	{"could leave", []tar.Header{link("here", "."), link("l", "here/..")}},
	{"could leave", []tar.Header{link("l", "later/../x")}},
	{"could leave", []tar.Header{link("a", "alias"), link("l", "a/exit/secret")}},
	{`"l" twice`, []tar.Header{link("l", "."), file("l/x")}},
	{`"l" twice`, []tar.Header{link("l", "."), link("l/up", "..")}},
	{`"l" twice`, []tar.Header{link("l", "mine"), file("l")}},
	{`"." twice`, []tar.Header{file(".")}},
	{`exit": file already exists`, []tar.Header{file("sub/exit/x")}},
	{`alias": file already exists`, []tar.Header{file("alias/x")}},
	{`alias": file already exists`, []tar.Header{link("alias", "mine")}},
	{`mine": file already exists`, []tar.Header{file("mine")}},
	{`sub": file already exists`, []tar.Header{file("sub")}},
	{"not a file", []tar.Header{{Typeflag: tar.TypeLink, Name: "h", Linkname: "mine"}}},
	{"not a file", []tar.Header{{Typeflag: tar.TypeChar, Name: "c"}}},
	{"not a file", []tar.Header{{Typeflag: tar.TypeFifo, Name: "p"}}},
	{"longer than", []tar.Header{file(strings.Repeat("a/", 3000) + "a")}},
	{"more than 20 files", []tar.Header{file(strings.Repeat("a/", 30) + "a")}},
	{"over 10 B", []tar.Header{file("a"), file("b"), file("c")}},
}

var limits = bundle.Options{MaxBytes: 10, MaxFiles: 20}

func TestAFaultyStreamChangesNothing(t *testing.T) {
	top := occupied.plant(t, t.TempDir())
	for _, c := range faulty {
		_, err := bundle.Unpack(bytes.NewReader(forged(append([]tar.Header{file("harmless")}, c.headers...)...)), top+"/in", limits)
		wantError(t, err, c.want)
		wantTree(t, top, occupied)
	}
}

func TestAnInterruptedStreamLeavesNothing(t *testing.T) {
	stream, dir := forged(file("a/b"), link("l", "a"), file(strings.Repeat("c", 200))), t.TempDir()
	for size := range stream {
		if size%512 > 3 && size%512 < 511 {
			continue
		}
		if _, err := bundle.Unpack(bytes.NewReader(stream[:size]), dir, limits); !errors.Is(err, bundle.ErrTruncated) {
			t.Errorf("after %d bytes: %v", size, err)
		}
	}
	for want, tail := range map[string]io.Reader{
		"wrong checksum": iotest.ErrReader(errors.New("wrong checksum")),
		"lost":           iotest.ErrReader(fmt.Errorf("lost: %w", io.EOF)),
		"goes on":        strings.NewReader("more"),
	} {
		_, err := bundle.Unpack(io.MultiReader(bytes.NewReader(stream), tail), dir, limits)
		wantError(t, err, want)
	}
	wantTree(t, dir, tree{})
}

func TestUnpackingCanBeRepeated(t *testing.T) {
	files := tree{"a/big": strings.Repeat("x", 300_000), "a/lost": "1", "l": "-> a", "e": "/"}
	stream := packed(t, sourcesIn(files.plant(t, t.TempDir()), "."))
	dir, _ := unpacked(t, stream)
	before, _ := os.Stat(dir + "/a/big")
	check(t, os.Remove(dir+"/a/lost"))
	_, err := bundle.Unpack(iotest.DataErrReader(bytes.NewReader(stream)), dir, bundle.Options{})
	check(t, err)
	wantTree(t, dir, files)
	if after, _ := os.Stat(dir + "/a/big"); !os.SameFile(before, after) {
		t.Error("the file was replaced")
	}

	files["a/big"] = strings.Repeat("x", 299_999) + "y"
	check(t, os.WriteFile(dir+"/a/big", []byte(files["a/big"]), 0))
	if _, err = bundle.Unpack(bytes.NewReader(stream), dir, bundle.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantTree(t, dir, files)
}

func FuzzUnpack(f *testing.F) {
	f.Add(forged(file("a/b"), link("a/l", "../mine"), file("sub/x")))
	for _, c := range faulty {
		f.Add(forged(c.headers...))
	}
	f.Fuzz(checkConfined)
}

// Random bytes seldom get past a header's checksum, so this builds sound headers from random names.
func FuzzUnpackNames(f *testing.F) {
	f.Add("a/b a/l>../mine sub/x d/ here>. m>here/alias/x n>sub/../..")
	f.Add("a>alias b>a/exi c/d/e>../../a")
	f.Fuzz(func(t *testing.T, script string) {
		var headers []tar.Header
		for word := range strings.FieldsSeq(script) {
			if name, target, isLink := strings.Cut(word, ">"); isLink {
				headers = append(headers, link(name, target))
			} else if strings.HasSuffix(word, "/") {
				headers = append(headers, tar.Header{Typeflag: tar.TypeDir, Name: word})
			} else {
				headers = append(headers, file(word))
			}
		}
		checkConfined(t, forged(headers...))
	})
}

func checkConfined(t *testing.T, stream []byte) {
	top, err := filepath.EvalSymlinks(occupied.plant(t, t.TempDir()))
	check(t, err)
	listing, err := bundle.Unpack(bytes.NewReader(stream), top+"/in", limits)
	if err != nil {
		wantTree(t, top, occupied)
		return
	}
	after := treeAt(t, top)
	for name, content := range occupied {
		if after[name] != content {
			t.Errorf("%q has changed", name)
		}
	}
	for name := range after {
		if _, listed := listing[strings.TrimPrefix(name, "in/")]; occupied[name] == "" && (!listed || !strings.HasPrefix(name, "in/")) {
			t.Errorf("%q has appeared", name)
		}
	}
	for name := range listing {
		if actual, err := filepath.EvalSymlinks(top + "/in/" + name); err == nil && !strings.HasPrefix(actual+"/", top+"/in/") {
			t.Errorf("%q leads to %q", name, actual)
		}
		if info, err := os.Lstat(top + "/in/" + name); err != nil || info.Mode()&^(fs.ModePerm|fs.ModeDir|fs.ModeSymlink) != 0 {
			t.Errorf("%q is %v, %v", name, info, err)
		}
	}
}
