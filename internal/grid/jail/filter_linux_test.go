package jail

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	// A pair passes a byte between two sockets of the given type, and then tries to reach a path with one.
	roles["pair"] = func(args []string) {
		kind, _ := strconv.Atoi(args[0])
		pair, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
		exitOn(err)
		_, err = unix.Write(pair[0], []byte{0})
		exitOn(err)
		_, err = unix.Read(pair[1], []byte{0})
		exitOn(err)
		unix.Close(pair[1])
		path := &unix.SockaddrUnix{Name: args[1]}
		fmt.Print(unix.Sendto(pair[0], []byte{0}, unix.MSG_NOSIGNAL, path) == nil || unix.Connect(pair[0], path) == nil)
	}
	roles["ring"] = func([]string) {
		var parameters [120]byte
		_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0)
		fmt.Print(unix.ErrnoName(errno))
	}
	roles["adjust"] = func(args []string) {
		pid, _ := strconv.Atoi(args[1])
		exitOn(adjustments[args[0]](pid))
	}
	roles["without seccomp"] = func([]string) {
		exitOn(slices.Concat(loadCall, ifEqual(unix.SYS_SECCOMP, failWith(unix.EINVAL)), permit).install())
		_, confined := Open(Config{})
		_, unconfined := Open(Config{Unconfined: true})
		fmt.Printf("%v\n%v\n%v", Check(), confined, unconfined)
	}
}

// adjustments are what an account may do to any of its processes.
var adjustments = map[string]func(pid int) error{
	"prlimit":       func(pid int) error { return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) },
	"setpriority":   func(pid int) error { return unix.Setpriority(unix.PRIO_PROCESS, pid, 19) },
	"sched_setattr": func(pid int) error { return unix.SchedSetAttr(pid, &unix.SchedAttr{Nice: 19}, 0) },
	"sched_setparam": func(pid int) error {
		return errorOf(unix.Syscall(unix.SYS_SCHED_SETPARAM, uintptr(pid), uintptr(unsafe.Pointer(&zeros)), 0))
	},
	"sched_setscheduler": func(pid int) error {
		return errorOf(unix.Syscall(unix.SYS_SCHED_SETSCHEDULER, uintptr(pid), unix.SCHED_BATCH, uintptr(unsafe.Pointer(&zeros))))
	},
	"ioprio_set": func(pid int) error {
		return errorOf(unix.Syscall(unix.SYS_IOPRIO_SET, ioprioWhoProcess, uintptr(pid), 0))
	},
}

func errorOf(_, _ uintptr, errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

// nodeAt runs anyone's jobs, or only named users', as if under the given version of Landlock.
func nodeAt(t *testing.T, version int, unconfined bool) *node {
	t.Helper()
	needsLandlock(t, version)
	return openNode(t, t.TempDir(), func(s *settings) { s.Landlock, s.Unconfined = version, unconfined })
}

// socketPath is short, unlike one under t.TempDir.
func socketPath(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "jail") //nolint:usetesting // see above
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "socket")
}

func TestOwnersSocketsAreClosedWhereLandlockLeavesThemOpen(t *testing.T) {
	t.Parallel()
	stream, packets, datagrams := socketPath(t), socketPath(t), socketPath(t)
	for network, path := range map[string]string{"unix": stream, "unixpacket": packets} {
		listener, err := net.Listen(network, path)
		must(t, err)
		t.Cleanup(func() { listener.Close() })
	}
	receiver, err := net.ListenPacket("unixgram", datagrams)
	must(t, err)
	defer receiver.Close()
	port, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer port.Close()
	pair := func(n *node, kind int, path string) Spec { return n.role("pair", strconv.Itoa(kind), path) }

	named := nodeAt(t, scopesSince, true)
	named.succeeds(named.role("dial", "unix", stream))
	if named.succeeds(pair(named, unix.SOCK_DGRAM, datagrams)) != "true" {
		t.Error("a named user's datagram did not arrive")
	}
	for version := scopesSince; version < namedSocketsSince && version <= landlockVersion(); version++ {
		n := nodeAt(t, version, false)
		n.refused(n.role("dial", "unix", stream))
		n.refused(n.role("dial", "unixgram", datagrams))
		n.refused(pair(n, unix.SOCK_DGRAM, datagrams))
		n.refused(pair(n, unix.SOCK_RAW, datagrams)) // another name for datagrams
		if n.succeeds(pair(n, unix.SOCK_STREAM, stream)) != "false" || n.succeeds(pair(n, unix.SOCK_SEQPACKET, packets)) != "false" {
			t.Errorf("version %d: one of a pair reached a path", version)
		}
		if got := n.succeeds(n.role("ring")); got != "ENOSYS" {
			t.Errorf("version %d: io_uring gave %q", version, got)
		}
		n.succeeds(n.role("dial", "tcp", port.Addr().String()))
	}
}

func TestPythonWithoutUnixSockets(t *testing.T) {
	t.Parallel()
	needs(t, python)
	n := nodeAt(t, scopesSince, false)
	n.succeeds(n.command(python, "-c", `
import asyncio, multiprocessing as mp
asyncio.run(asyncio.sleep(0))
for method in "fork", "spawn":
    with mp.get_context(method).Pool(1) as pool: pool.map(abs, [-1])
`))
	n.refused(n.command(python, "-c", "import multiprocessing as mp; mp.Manager()"))
}

func TestJobAdjustsOnlyItself(t *testing.T) {
	t.Parallel()
	needsLandlock(t, scopesSince)
	n := newNode(t)
	_, neighbour := n.neighbour()
	for name := range adjustments {
		n.refused(n.role("adjust", name, neighbour))
		n.refused(n.role("adjust", name, strconv.Itoa(n.cmd.Process.Pid)))
		n.succeeds(n.role("adjust", name, "0"))
	}
	needs(t, "renice", "ionice", "prlimit", "taskset")
	n.refused(n.command("renice", "-n", "19", "-g", neighbour))
	n.refused(n.command("ionice", "-c", "3", "-P", neighbour))
	n.succeeds(n.shell(`set -e; ulimit -n 64; nice prlimit --core=0 true; prlimit --pid $$; taskset -p "$(taskset -p $$ | sed 's/.* //')" $$`))
}

func TestFilterBinds32BitPrograms(t *testing.T) {
	t.Parallel()
	if runtime.GOARCH != "amd64" {
		t.Skip("they are built for x86")
	}
	n := nodeAt(t, scopesSince, false)
	_, neighbour := n.neighbour()
	spec := n.command("./program")
	// It exits with the number of the first call that is not answered as it should be.
	source := write(t, filepath.Join(spec.Folder, "program.c"), `
static int call(int n, int a, int b, void *c) {
	__asm__ volatile("int $0x80" : "+a"(n) : "b"(a), "c"(b), "d"(c), "S"(0) : "memory");
	return n;
}
static void want(int result, int n, int a, int b, void *c) { if (call(n, a, b, c) != result) call(1, n % 256, 0, 0); }
static int zeros[32], unix_stream[] = {1, 1, 0, (int)zeros};
void _start(void) {
	want(-13, 359, 1, 1, 0);                 // socket
	want(-13, 360, 1, 2, 0);                 // socketpair
	want(-13, 102, 1, (int)unix_stream, 0);  // socketcall
	want(-13, 102, 8, (int)unix_stream, 0);
	want(-38, 425, 1, (int)zeros, 0);        // io_uring_setup
	want(-1, 340, OTHER, 4, zeros);          // prlimit
	want(0, 340, 0, 4, zeros);
	want(-1, 97, 0, OTHER, (void *)19);      // setpriority
	call(1, 0, 0, 0);
}`, 0o644)
	program := filepath.Join(spec.Folder, "program")
	if out, err := exec.Command("gcc", "-m32", "-nostdlib", "-static", "-fno-pic", "-DOTHER="+neighbour, "-o", program, source).CombinedOutput(); err != nil {
		t.Skipf("gcc cannot build one: %v %s", err, out)
	}
	if exit := n.Start(spec).Wait(); strings.Contains(exit.Problem, "neither a program") {
		t.Skip("this kernel cannot run one")
	} else if exit.Code != 0 {
		t.Errorf("exit = %+v", exit)
	}
}

func TestCheckFailsWhereNoFilterCanBeInstalled(t *testing.T) {
	t.Parallel()
	needsLandlock(t, scopesSince)
	self, _ := os.Executable()
	worker := exec.CommandContext(t.Context(), self)
	worker.Env = []string{roleVariable + "=without seccomp"}
	out, err := worker.Output()
	must(t, err)
	if lines := strings.Split(string(out), "\n"); !strings.Contains(lines[0], "seccomp") || lines[1] != lines[0] || lines[2] != "<nil>" {
		t.Errorf("Check, Open and Open with Unconfined say:\n%s", out)
	}
}
