package outdir

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// commit writes some files, having announced the folder figures/.
func commit(dir string, names ...string) error {
	f, err := Open(dir, "figures/")
	if err != nil {
		return err
	}
	defer f.Discard()
	for _, name := range names {
		if err := f.Write(name, func(w io.Writer) error { _, err := io.WriteString(w, "ours"); return err }); err != nil {
			return err
		}
	}
	return f.Commit()
}

func TestAFolderOfFilesKeepsTheUsersOwn(t *testing.T) {
	dir := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	put := func(name string) { must(os.WriteFile(filepath.Join(dir, name), []byte("theirs"), 0o600)) }

	must(commit(dir, "figures/a.svg"))
	must(commit(dir))
	if _, err := os.Stat(filepath.Join(dir, "figures")); !errors.Is(err, fs.ErrNotExist) {
		t.Error("an emptied folder is left")
	}

	must(commit(dir, "figures/a.svg"))
	put("figures/a.png")
	must(commit(dir, "figures/a.svg"))
	if commit(dir, "figures/a.png") == nil {
		t.Error("the user's file was replaced")
	}
	must(commit(dir))
	if _, err := Open(dir, "figures/"); err == nil {
		t.Error("a folder of only the user's files was not refused at the start")
	}

	must(os.Remove(filepath.Join(dir, "figures/a.png")))
	must(commit(dir, "figures/a.svg"))
	put("figures/a.svg")
	if _, err := Open(dir, "figures/"); err == nil {
		t.Error("an edited file was not refused at the start")
	}
}
