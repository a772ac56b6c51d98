package jail

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRootsJobsReadOnlyWhatOthersMay(t *testing.T) {
	t.Parallel()
	needsLandlock(t, 1)
	system := t.TempDir()
	etc := filepath.Join(system, "etc")
	passwd := write(t, filepath.Join(etc, "passwd"), "public", 0o644)
	shadow := write(t, filepath.Join(etc, "shadow"), "secret", 0o640)
	key := write(t, filepath.Join(etc, "private", "key"), "secret", 0o644)
	must(t, os.Chmod(filepath.Dir(key), 0o700))
	n := openNode(t, t.TempDir(), func(s *settings) { s.Shares, s.Disowned = []Share{{Path: system}}, etc })
	if !strings.Contains(readProc(n.cmd.Process.Pid, "mountinfo"), etc) {
		t.Skip("it takes root, the right to mount, and a file system that can map ids")
	}
	if strings.Contains(readProc(os.Getpid(), "mountinfo"), etc) {
		t.Error("the mount is not the warden's alone")
	}

	n.succeeds(n.shell(`ls "$1" && cat "$2"`, etc, passwd))
	n.refused(n.command("cat", key))
	if n.Start(n.command("chmod", "o+r", shadow)).Wait().Code == 0 {
		t.Error("a job changed a secret's mode")
	}
	n.refused(n.command("cat", shadow))
	n.refused(n.command("cat", procPath(os.Getpid(), "root")+shadow))

	must(t, os.Rename(write(t, shadow+"+", "new secret", 0o600), shadow))
	must(t, os.Rename(write(t, passwd+"+", "new", 0o644), passwd))
	n.refused(n.command("cat", shadow))
	if got := n.succeeds(n.command("cat", passwd)); got != "new" {
		t.Errorf("of a replaced file it read %q", got)
	}
}

func TestNodeInsideTheDisownedFolderStillWorks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	n := openNode(t, dir, func(s *settings) { s.Disowned = filepath.Dir(dir) })
	n.succeeds(n.shell(`echo kept | tee file`))
}
