package bundle_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
)

var oddNames = tree{
	"\xff\xfe not UTF-8": "1", "new\nline": "2", `back\slash`: "3", "-rf": "4", " ": "5", "...": "6", "*[?{": "7", "C:": "8", "名/名": "9",
	strings.Repeat("n", 255): "10", strings.Repeat("\xe9", 255) + "/" + strings.Repeat("é", 127): "11",
	strings.Repeat("d", 99) + "/é": "12", strings.Repeat("deep/", 150) + "f": "13", "odd link": "-> \xff\xfe not UTF-8",
	"long link": "-> " + strings.Repeat("n", 255), "empty": "", "folder": "/",
}

func TestAnyNameSurvives(t *testing.T) {
	dir, _ := unpacked(t, packed(t, sourcesIn(oddNames.plant(t, t.TempDir()), ".")))
	wantTree(t, dir, oddNames)
	fetched, _ := fetch(t, dir, nil)
	wantTree(t, fetched, oddNames)
}

func TestTimesAndTheExecutableBitSurvive(t *testing.T) {
	home := tree{"run": "#!", "data": "1"}.plant(t, t.TempDir())
	then := time.Unix(1e9, 123456789)
	check(t, os.Chtimes(home+"/run", then, then))
	check(t, os.Chmod(home+"/run", 0o500))
	dir, _ := unpacked(t, packed(t, sourcesIn(home, "run", "data")))
	run, _ := os.Stat(dir + "/run")
	data, _ := os.Stat(dir + "/data")
	if !run.ModTime().Equal(then) || run.Mode()&0o100 == 0 || data.Mode()&0o111 != 0 {
		t.Errorf("run is %v from %v, data is %v", run.Mode(), run.ModTime(), data.Mode())
	}
}

func TestTheSameFilesGiveTheSameBytes(t *testing.T) {
	home := tree{"a/x": "1", "a/l": "-> x", "a.b": "2"}.plant(t, t.TempDir())
	first := packed(t, sourcesIn(home, "a", "a.b"))
	check(t, os.Chtimes(home+"/a", time.Unix(1, 0), time.Unix(1, 0)))
	if !bytes.Equal(first, packed(t, sourcesIn(home, "a.b", "a/x", "./a/", "a"))) {
		t.Error("the streams differ")
	}
}

func TestLinksAmongTheInputs(t *testing.T) {
	home := tree{
		"code/v2/f": "f", "code/current": "-> v2", "code/f": "-> current/f", "code/dangling": "-> later", "code/loop": "-> loop",
		"code/absolute": "-> $PWD/code/v2/f", "code/detour": "-> current/../v2", "code/table": "-> ../store/t", "code/unborn": "-> ../store/u",
		"code/named": "-> ../big", "store/t": "t", "big": "big", "alias": "-> store",
	}.plant(t, t.TempDir())
	t.Chdir(home)
	sources := append(sourcesIn("", "code/named", "code/current/f", "code"), bundle.Source{Path: "alias", Name: "in/data"})
	dir, _ := unpacked(t, packed(t, sources))
	wantTree(t, dir, tree{
		"code/v2/f": "f", "code/current": "-> v2", "code/f": "-> current/f", "code/dangling": "-> later", "code/loop": "-> loop",
		"code/absolute": "-> v2/f", "code/detour": "-> v2", "code/table": "-> ../in/data/t", "code/unborn": "-> ../in/data/u",
		"code/named": "big", "in/data/t": "t",
	})
}

func TestInputsThatCannotBeSent(t *testing.T) {
	home := tree{
		"secret": "s", "other": "o", "up/l": "-> ../secret", "absolute/l": "-> $PWD/secret", "pipes/p": "|",
		"chain/here": "-> .", "chain/l": "-> here/../secret",
	}.plant(t, t.TempDir())
	for _, name := range []string{"up", "absolute", "chain"} {
		wantError(t, bundle.Pack(io.Discard, sourcesIn(home, name)), name+`/l"`, "name the link as an input too")
	}
	for want, sources := range map[string][]bundle.Source{
		"a named pipe":          sourcesIn(home, "pipes"),
		`absent": no such file`: sourcesIn(home, "absent"),
		`"": no such file`:      {{"", "x"}},
		"must be relative":      {{home + "/secret", "../secret"}},
		`stored as "x"`:         {{home + "/secret", "x"}, {home + "/other", "x"}},
		`stored as "y"`:         {{home + "/secret", "y"}, {home + "/other", "y/z"}},
		`stored as "."`:         {{home + "/secret", "."}},
	} {
		wantError(t, bundle.Pack(io.Discard, sources), want)
	}
}

func TestAFileThatChangesSizeIsAnError(t *testing.T) {
	for _, size := range []int64{10, 2 << 20} {
		home := tree{"log": strings.Repeat("x", 1<<20)}.plant(t, t.TempDir())
		meddler := writerFunc(func(p []byte) (int, error) { return len(p), os.Truncate(home+"/log", size) })
		wantError(t, bundle.Pack(meddler, sourcesIn(home, "log")), `"log"`, "changed while it was read")
	}
}
