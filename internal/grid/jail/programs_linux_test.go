package jail

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const python = "/usr/bin/python3"

func TestSystemFilesAndTheNetworkAreOpen(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.succeeds(n.shell(`set -e; head -c 1 /dev/urandom /dev/zero /proc/cpuinfo >/dev/null; [ ! -e /etc/resolv.conf ] || cat /etc/resolv.conf`))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	n.succeeds(n.role("dial", "tcp", listener.Addr().String()))
}

func TestPythonWithMultiprocessing(t *testing.T) {
	t.Parallel()
	needs(t, python)
	n := openNode(t, t.TempDir(), func(s *settings) { s.Unconfined = s.Landlock < namedSocketsSince })
	spec := n.command(python, "fit.py")
	spec.Env = append(spec.Env, "TMPDIR=.") // a socket's path must be short
	write(t, filepath.Join(spec.Folder, "fit.py"), `
import multiprocessing as mp
if __name__ == "__main__":
    with mp.Pool(2) as pool, mp.Manager() as manager:
        print(manager.list(pool.map(abs, [-1, -2])), mp.Value("i", 3).value)
`, 0o644)
	if got := n.succeeds(spec); got != "[1, 2] 3\n" {
		t.Errorf("it printed %q", got)
	}
}

func TestCompilerAndWhatItBuilds(t *testing.T) {
	t.Parallel()
	needs(t, "/usr/bin/gcc")
	n := newNode(t)
	if got := n.succeeds(n.shell(`echo 'int puts(const char*); int main(){puts("hi");}' | gcc -xc - && ./a.out`)); got != "hi\n" {
		t.Errorf("it printed %q", got)
	}
}

func TestEnvironmentOnAShare(t *testing.T) {
	t.Parallel()
	needs(t, python)
	env := t.TempDir()
	if out, err := exec.Command(python, "-m", "venv", "--without-pip", env).CombinedOutput(); err != nil {
		t.Skipf("python3 cannot make an environment: %s", out)
	}
	n := newNode(t, Share{Path: env})
	spec := n.command("python3", "-c", "import sys; print(sys.prefix, end='')")
	spec.Env = []string{"PATH=" + env + "/bin:/usr/bin"}
	if got := n.succeeds(spec); got != env {
		t.Errorf("it ran the python3 of %q", got)
	}
}

func TestSharedPagesCountOnce(t *testing.T) {
	t.Parallel()
	needs(t, python)
	n := newNode(t)
	spec := n.command(python, "-c", `
import os, time
table = b"x" * (50 << 20)
for _ in range(3): os.fork()
time.sleep(0.7)
`)
	spec.Memory = 200 * megabyte
	n.succeeds(spec)
}

func TestJobYieldsToTheOwner(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.shell(`sleep 600 & echo $!; wait`)
	n.Start(spec)
	pid := printedPIDs(t, spec, 1)[0]
	own, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if jobs, _ := unix.Getpriority(unix.PRIO_PROCESS, pid); jobs >= own && own > 1 {
		t.Errorf("its priority is %d, and the worker's %d", jobs, own)
	}
	eventually(t, "it is the OOM killer's first choice", func() bool { return readProc(pid, "oom_score_adj") == "1000\n" })
}

func TestJobsTimersAreAsExactAsTheWorkers(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	want, err := exec.Command("cat", "/proc/self/timerslack_ns").Output()
	must(t, err)
	if got := n.succeeds(n.command("cat", "/proc/self/timerslack_ns")); got != string(want) {
		t.Errorf("its slack is %q, and the worker's %q", got, want)
	}
}

func TestProcessesAreFoundWithoutTheKernelsListsOfChildren(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	spec := n.sprawl("echo $$; wait")
	n.Start(spec)
	pids := printedPIDs(t, spec, 4)[:3]
	var found []int
	walkTree(pids[0], scanChildren(), func(pid, _ int) { found = append(found, pid) })
	if !slices.Equal(slices.Sorted(slices.Values(found)), slices.Sorted(slices.Values(pids))) {
		t.Errorf("found %v, want %v", found, pids)
	}
}

func TestSiblingOfTheMainProcessIsEnded(t *testing.T) {
	t.Parallel()
	needs(t, python)
	n := newNode(t)
	spec := n.command(python, "-c", `
import ctypes, sys, time
pid = ctypes.CDLL(None).syscall(int(sys.argv[1]), int(sys.argv[2]), 0, 0, 0, 0)
print(pid) if pid else time.sleep(600)
`, strconv.Itoa(unix.SYS_CLONE), strconv.Itoa(unix.CLONE_PARENT))
	n.succeeds(spec)
	eventually(t, "it is gone", allIn("gone", printedPIDs(t, spec, 1)))
}

func TestWardenKeepsNothingOfEndedJobs(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	warden := n.cmd.Process.Pid
	pipes := func() (count int) {
		for _, fd := range numberedEntries(procPath(warden, "fd")) {
			if target, _ := os.Readlink(procPath(warden, "fd/"+strconv.Itoa(fd))); strings.Contains(target, "pipe:") ||
				strings.Contains(target, "landlock") || strings.Contains(target, "pidfd") || strings.HasPrefix(target, n.dir) {
				count++
			}
		}
		return count
	}
	before := pipes()
	for _, spec := range []Spec{n.shell(`sleep 600 & echo; echo >&2`), n.command("./absent"), n.command("absent")} {
		n.Start(spec).Wait()
	}
	if after, left := pipes(), scanChildren()(warden); after != before || len(left) > 0 {
		t.Errorf("%d descriptors became %d; children: %v", before, after, left)
	}
}
