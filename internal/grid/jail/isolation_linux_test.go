package jail

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func init() {
	roles["dial"] = func(args []string) {
		_, err := net.Dial(args[0], args[1])
		exitOn(err)
	}
	roles["trace"] = func(args []string) {
		pid, _ := strconv.Atoi(args[0])
		runtime.LockOSThread()
		exitOn(unix.PtraceSeize(pid))
	}
}

func needsLandlock(t *testing.T, version int) {
	t.Helper()
	if landlockVersion() < version {
		t.Skipf("this kernel lacks version %d of Landlock", version)
	}
}

// neighbour starts a job that holds a secret in a file, a descriptor and its environment.
func (n *node) neighbour() (spec Spec, pid string) {
	spec = n.shell(`echo secret >file; exec 3<file; echo $$; exec sleep 600`)
	n.Start(spec)
	return spec, strconv.Itoa(printedPIDs(n.t, spec, 1)[0])
}

func TestJobReachesOnlyItsOwnFilesAndTheShares(t *testing.T) {
	t.Parallel()
	needsLandlock(t, 3)
	data, scratch, elsewhere := t.TempDir(), t.TempDir(), t.TempDir()
	n := newNode(t, Share{Path: data}, Share{Path: scratch, Writable: true})
	table := write(t, filepath.Join(data, "table"), "shared", 0o644)
	key := write(t, filepath.Join(n.dir, "key"), "secret", 0o644)
	diary := write(t, filepath.Join(elsewhere, "diary"), "secret", 0o644)
	other, pid := n.neighbour()

	n.succeeds(n.shell(`set -e; ls "$1" /usr; mkdir d; cp "$1/table" d; ln d/table "$TMPDIR"; mv d "$2"; rm -r "$2/d"`, data, scratch))
	for _, path := range []string{key, diary, other.Stdout, other.Folder + "/file", "/proc/self/root" + key,
		"/proc/" + pid + "/cwd/file", "/proc/" + pid + "/fd/3", "/proc/" + pid + "/fd/1", "/proc/" + pid + "/environ",
		fmt.Sprintf("/proc/%d/environ", os.Getpid()), fmt.Sprintf("/proc/%d/fd/%d", n.cmd.Process.Pid, ordersFD)} {
		n.refused(n.shell(`true <"$1"`, path))
	}
	for _, folder := range []string{n.dir, elsewhere, other.Folder, ".."} {
		n.refused(n.command("ls", folder))
		n.refused(n.command("mkdir", folder+"/new"))
	}
	n.refused(n.shell(`echo >>"$1"`, table))
	n.refused(n.command("rm", table))
	n.refused(n.shell(`ln -s "$1" link; cat link`, key))
	n.refused(n.shell(`ln "$1" link; cat link "$1"`, key))
	n.refused(n.shell(`echo >../stdout`))
}

func TestPrivateFolderInsideAShareStaysClosed(t *testing.T) {
	t.Parallel()
	needsLandlock(t, 1)
	home := t.TempDir()
	dir := filepath.Join(home, ".local", "node")
	key := write(t, filepath.Join(dir, "key"), "secret", 0o644)
	alias := filepath.Join(t.TempDir(), "alias")
	must(t, os.Symlink(home, alias))
	must(t, os.Symlink(dir, filepath.Join(home, "shortcut")))
	write(t, filepath.Join(home, "data", "table"), "a", 0o644)
	write(t, filepath.Join(home, ".local", "notes"), "b", 0o644)
	n := openNode(t, dir, func(s *settings) { s.Shares = []Share{{Path: alias, Writable: true}} })

	if got := n.succeeds(n.shell(`cat "$1/data/table" "$1/.local/notes" && echo >"$1/data/new" >own`, alias)); got != "ab" {
		t.Errorf("it read %q", got)
	}
	n.refused(n.command("cat", key))
	n.refused(n.command("cat", filepath.Join(home, "shortcut", "key")))
	n.refused(n.command("ls", dir))
	n.refused(n.command("mv", dir, filepath.Join(home, "data")))
	later := write(t, filepath.Join(home, "later"), "c", 0o644)
	eventually(t, "a new file in the share is open", func() bool { return n.Start(n.command("cat", later)).Wait().Code == 0 })
}

func TestProgramOutsideTheSharesIsExplained(t *testing.T) {
	t.Parallel()
	needsLandlock(t, 1)
	n := newNode(t)
	program := write(t, filepath.Join(t.TempDir(), "tool"), "#!/bin/sh\n", 0o755)
	if exit := n.Start(n.command(program)).Wait(); exit.Code != 126 || !strings.Contains(exit.Problem, "shares") {
		t.Errorf("exit = %+v", exit)
	}
}

func TestJobCannotSignalOrTraceOthers(t *testing.T) {
	t.Parallel()
	needsLandlock(t, scopesSince)
	n := newNode(t)
	_, neighbour := n.neighbour()
	for _, pid := range append(numberedEntries(procPath(n.cmd.Process.Pid, "task")), os.Getpid()) {
		n.refused(n.shell(`kill -CONT $1`, strconv.Itoa(pid)))
	}
	n.refused(n.shell(`kill $1`, neighbour))
	n.refused(n.role("trace", neighbour))
	n.refused(n.role("trace", strconv.Itoa(n.cmd.Process.Pid)))
	n.succeeds(n.shell(`sleep 600 & kill $!`))
}

func TestUnixSocketsOutsideTheJobAreClosed(t *testing.T) {
	t.Parallel()
	for since, address := range map[int]string{scopesSince: fmt.Sprint("@jail-test-", os.Getpid()), namedSocketsSince: socketPath(t)} {
		t.Run(fmt.Sprint("version ", since), func(t *testing.T) {
			needsLandlock(t, since)
			listener, err := net.Listen("unix", address)
			must(t, err)
			defer listener.Close()
			n := nodeAt(t, since, true) // with no filter, so that the refusal is Landlock's
			n.refused(n.role("dial", "unix", address))
		})
	}
}

func TestJobHasNoCapabilitiesAndCannotGainAny(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	status := n.succeeds(n.shell(`cat /proc/self/status; true`))
	for name, want := range map[string]int64{"CapPrm": 0, "CapEff": 0, "CapAmb": 0, "NoNewPrivs": 1, "SigIgn": 0, "SigBlk": 0} {
		if field(status, name) != want {
			t.Errorf("%s is not %d:\n%s", name, want, status)
		}
	}
}

func TestOnlyJobsWithGPUsOpenTheirDevices(t *testing.T) {
	t.Parallel()
	needsLandlock(t, 1)
	device := write(t, filepath.Join(t.TempDir(), "nvidia0"), "", 0o666)
	n := openNode(t, t.TempDir(), func(s *settings) { s.GPUDevices = []string{filepath.Dir(device) + "/nvidia*"} })
	spec := n.shell(`true <>"$1"`, device)
	n.refused(spec)
	spec.Devices = []int{0}
	n.succeeds(spec)
}

func TestOlderKernelsIsolateWhatTheyCan(t *testing.T) {
	t.Parallel()
	for version := range landlockVersion() + 1 {
		if version < scopesSince {
			if _, err := open(settings{Landlock: version}); err == nil || !strings.Contains(err.Error(), "Linux 6.12") {
				t.Errorf("version %d without Unconfined: %v", version, err)
			}
		}
		n := openNode(t, t.TempDir(), func(s *settings) { s.Landlock, s.Unconfined = version, version < scopesSince })
		spec := n.shell(`sleep 600 & echo $! | tee file`)
		n.succeeds(spec)
		wantGone(t, printedPIDs(t, spec, 1))
		if version > 0 {
			n.refused(n.command("ls", n.dir))
		}
	}
}
