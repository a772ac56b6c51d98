package jail

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	bootClock        = unix.CLOCK_BOOTTIME
	descriptorFolder = "/proc/self/fd"

	// mostOpenFiles caps the limit that Go raises, since some programs close every possible descriptor.
	mostOpenFiles = 1 << 16
)

// executable works even after an upgrade has replaced the binary.
func executable() (string, error) { return "/proc/self/exe", nil }

func pipe() (ends [2]int, err error) {
	err = syscall.Pipe2(ends[:], syscall.O_CLOEXEC)
	return ends, err
}

// exitNotice returns a descriptor that is ready once the process has exited.
func exitNotice(pid int) (int, error) { return unix.PidfdOpen(pid, 0) }

// A spawner starts jobs' main processes.
type spawner struct {
	confiner   *confiner // nil without Landlock
	niceness   int
	timerSlack time.Duration
}

// newSpawner also makes this process fit to be a warden.
func newSpawner(s settings) (*spawner, error) {
	if err := checkShares(s.Config); err != nil {
		return nil, err
	}
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	if s.Disowned != "" {
		_ = disown(s.Disowned) // not every kernel and file system can, and the node's keys don't depend on it
	}
	priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0)
	if err != nil {
		return nil, os.NewSyscallError("getpriority", err)
	}
	sp := &spawner{niceness: s.jobNiceness(20 - priority), timerSlack: s.TimerSlack}
	if s.Landlock > 0 {
		sp.confiner = newConfiner(s)
	}
	// Where the scheduler groups processes by session, only the session's niceness counts against the owner's.
	_ = os.WriteFile("/proc/self/autogroup", []byte(strconv.Itoa(sp.niceness)), 0)
	_ = os.WriteFile("/proc/self/comm", []byte(wardenName), 0)
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		files.Cur = min(files.Cur, mostOpenFiles)
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)
	}
	if s.Unconfined {
		return sp, nil
	}
	return sp, jobFilter(s.Landlock).install()
}

// spawn starts the job's main process. Its stdin is the warden's, /dev/null.
func (sp *spawner) spawn(spec Spec, stdout, stderr int) (int, error) {
	c, err := commandFor(spec)
	if err != nil {
		return 0, err
	}
	folder, err := syscall.BytePtrFromString(spec.Folder)
	if err != nil {
		return 0, err
	}
	path, _ := syscall.BytePtrFromString(c.path) // commandFor has looked for NULs
	args, _ := syscall.SlicePtrFromStrings(c.args)
	env, _ := syscall.SlicePtrFromStrings(c.env)

	s := newScript()
	s.add("prctl", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	s.add("prctl", unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 1)
	s.add("prctl", unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL))
	s.add("prctl", unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(sp.timerSlack))
	s.add("setpgid", unix.SYS_SETPGID)
	s.add("dup3", unix.SYS_DUP3, uintptr(stdout), 1)
	s.add("dup3", unix.SYS_DUP3, uintptr(stderr), 2)
	s.add("chdir", unix.SYS_CHDIR, s.address(unsafe.Pointer(folder)))
	// With no new privileges, not even root regains its capabilities at exec.
	s.add("capset", unix.SYS_CAPSET,
		s.address(unsafe.Pointer(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3})),
		s.address(unsafe.Pointer(new([2]unix.CapUserData))))
	if sp.confiner != nil {
		ruleset, err := sp.confiner.ruleset(spec)
		if err != nil {
			return 0, err
		}
		defer unix.Close(ruleset)
		s.add("landlock_restrict_self", unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset))
	}
	s.resetSignals()
	s.add("setpriority", unix.SYS_SETPRIORITY, unix.PRIO_PROCESS, 0, uintptr(sp.niceness))
	s.add("execve", unix.SYS_EXECVE,
		s.address(unsafe.Pointer(path)), s.address(unsafe.Pointer(&args[0])), s.address(unsafe.Pointer(&env[0])))
	defer runtime.KeepAlive(s)
	return children.start(s.start)
}
