package jail

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// install binds every thread of this process, and all that they start. The warden binds itself, since the
// kernel would otherwise compile the filter again for each job.
func (f filter) install() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	const everyThread = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, everyThread, uintptr(unsafe.Pointer(f.program()))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}

// try installs the filter in a process that exits at once, as there is no taking it off.
func (f filter) try() error {
	if callTables[runtime.GOARCH] == nil {
		return errors.New("there is none for " + runtime.GOARCH)
	}
	s := newScript()
	s.add("prctl", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	s.add("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, s.address(unsafe.Pointer(f.program())))
	s.add("exit", unix.SYS_EXIT_GROUP)
	pid, err := children.start(s.start)
	if err != nil {
		return err
	}
	defer children.release(pid)
	if status, _ := reap(pid); status.Signaled() {
		return fmt.Errorf("the attempt was killed by %s", describeSignal(status.Signal()))
	}
	return nil
}

func checkIsolation(landlock int) error {
	if err := checkVersion(landlock); err != nil {
		return err
	}
	if err := jobFilter(landlock).try(); err != nil {
		return fmt.Errorf("jobs cannot be fully isolated here: a seccomp filter cannot be installed: %w", err)
	}
	return nil
}
