package jail

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A script is the system calls that a new process makes between fork and exec, the last being execve.
//
// os/exec can neither enter a Landlock domain there nor make the child a subreaper. A helper program that
// did so would cost milliseconds a job, and a thread that did so before forking would share the job's domain.
type script struct {
	calls  []call
	pinned []unsafe.Pointer

	// The child writes these, in the memory that it shares with the warden.
	failed int
	errno  syscall.Errno
}

type call struct {
	name string
	trap uintptr
	args [4]uintptr
}

const (
	lastSignal    = 64
	signalSetSize = lastSignal / 8
)

// zeros serve as the default action for a signal, and as the empty set of signals.
var zeros [8]uint64

func newScript() *script { return &script{calls: make([]call, 0, lastSignal+16)} }

func (s *script) add(name string, trap uintptr, args ...uintptr) {
	c := call{name: name, trap: trap}
	copy(c.args[:], args)
	s.calls = append(s.calls, c)
}

// address keeps p's target on the heap, where it does not move, for as long as the script lives.
func (s *script) address(p unsafe.Pointer) uintptr {
	s.pinned = append(s.pinned, p)
	return uintptr(p)
}

// resetSignals removes Go's handlers, and what the worker was told to ignore, before letting signals in.
func (s *script) resetSignals() {
	nothing := s.address(unsafe.Pointer(&zeros))
	for signal := syscall.Signal(1); signal <= lastSignal; signal++ {
		if signal != unix.SIGKILL && signal != unix.SIGSTOP {
			s.add("sigaction", unix.SYS_RT_SIGACTION, uintptr(signal), nothing, 0, signalSetSize)
		}
	}
	s.add("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, nothing, 0, signalSetSize)
}

// start runs the script in a new process, and returns once that has become the job's program.
func (s *script) start() (int, error) {
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	// The child inherits the mask, so that no handler of Go's runs in it.
	runtime.LockOSThread()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before)
	pid := s.fork()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
	runtime.UnlockOSThread()

	if pid < 0 {
		return 0, os.NewSyscallError("fork", syscall.Errno(-pid))
	}
	if s.errno == 0 {
		return pid, nil
	}
	reap(pid)
	if s.failed == len(s.calls)-1 {
		return 0, execError{s.errno}
	}
	return 0, os.NewSyscallError(s.calls[s.failed].name, s.errno)
}

// fork returns the child's id, or a negated errno. The child borrows this stack frame and the warden's
// memory: it must not allocate, grow the stack or return, and the parent must not use the frame afterwards.
//
//go:nosplit
//go:noinline
//go:norace
func (s *script) fork() int {
	if pid := vfork(); pid != 0 {
		return pid
	}
	code := uintptr(codeCannotRun)
	for i := range s.calls {
		c := &s.calls[i]
		if _, _, errno := syscall.RawSyscall6(c.trap, c.args[0], c.args[1], c.args[2], c.args[3], 0, 0); errno != 0 {
			s.failed, s.errno = i, errno
			if errno == syscall.ENOENT {
				code = codeNotFound
			}
			break
		}
	}
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, code, 0, 0, 0, 0, 0)
	}
}
