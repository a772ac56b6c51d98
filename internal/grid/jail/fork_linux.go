//go:build !amd64 && !arm64

package jail

import "syscall"

// vfork is a plain fork on this architecture. That is slower, and of a failure to start only the exit code is known.
//
//go:nosplit
//go:norace
func vfork() int {
	pid, _, errno := syscall.RawSyscall6(syscall.SYS_CLONE, syscall.CLONE_VFORK|uintptr(syscall.SIGCHLD), 0, 0, 0, 0, 0)
	if errno != 0 {
		return -int(errno)
	}
	return int(pid)
}
