package main

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/portal"
)

// restore makes a node's store from a dump in testdata/format1. Those dumps are never rewritten.
func restore(m *member, role string) (folder string) {
	m.t.Helper()
	folder = filepath.Join(m.dir, role)
	dump, err := os.ReadFile(filepath.Join("testdata", "format1", role+".sql"))
	if err := errors.Join(err, os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(m.dir, "node.lock"), nil, 0o600)); err != nil {
		m.t.Fatal(err)
	}
	db, err := sql.Open("sqlite", filepath.Join(folder, "store.db"))
	if err == nil {
		_, err = db.Exec(string(dump))
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		m.t.Fatal(err)
	}
	return folder
}

func TestStoresOfFormat1OpenWhole(t *testing.T) {
	t.Parallel()
	hub, desk := newMember(t, "hub"), newMember(t, "desk")
	if err := os.CopyFS(filepath.Join(restore(hub, home.Hub), "inputs"), os.DirFS("testdata/format1/inputs")); err != nil {
		t.Fatal(err)
	}
	g := grid{newNode(hub, slices.Concat([]string{"up", "--listen", freeAddress(t), "--cores", "0"}, steady)...)}
	g.awaitUp()

	if ana := g.account("ana"); ana.Granted != 1e8 || ana.Spent != 1e-6 || ana.Charges != 3 {
		t.Errorf("the ledger has %+v", ana)
	}
	if tasks := query[[]portal.Task](hub, "jobs", "2"); len(tasks) != 2 || tasks[0].State != portal.Done || *tasks[1].ExitCode != 1 {
		t.Errorf("the array's tasks are %+v", tasks)
	}
	hub.run("fetch", "1")
	if printed, made := hub.run("logs", "1"), hub.read("1/0/out.txt"); printed != "data" || made != "made\n" {
		t.Errorf("job 1 printed %q and made %q", printed, made)
	}

	restore(desk, home.Worker)
	newNode(desk, slices.Concat([]string{"join", g.run("invite", "worker", "desk"), "--cores", "64", "--only-users", "ana"}, steady)...)
	if hub.await("3", portal.Done); hub.run("logs", "3") != "data" {
		t.Error("the job that was waiting did not get its input")
	}
}
