package input

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "text")
	if err := os.WriteFile(path, []byte("\ufeff"+strings.Repeat("x", 1<<20+1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := Read(path, 1<<20+1); err != nil || len(text) != 1<<20+1 {
		t.Errorf("at the limit: got %d bytes and %v", len(text), err)
	}
	for name, want := range map[string]string{path: "limit of 1 MiB", path + ".gone": "no such file", folder: "is a directory"} {
		_, err := Read(name, 1<<20)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Where != name || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
