//go:build !linux

package jail

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	bootClock        = unix.CLOCK_MONOTONIC // on macOS it counts sleep
	descriptorFolder = "/dev/fd"
)

func landlockVersion() int { return 0 }

func checkIsolation(int) error {
	return errors.New("jobs cannot be isolated here: that takes Landlock, which only Linux has")
}

func executable() (string, error) { return os.Executable() }

func startApart(_ *settings, command func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := command()
	return cmd, startChild(cmd)
}

func slacken() (time.Duration, func()) { return 0, func() {} }

func pipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err = syscall.Pipe(ends[:]); err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	return ends, err
}

func exitNotice(int) (int, error) { return 0, errors.ErrUnsupported }

// A spawner starts jobs' main processes.
type spawner struct{ niceness int }

func newSpawner(s settings) (*spawner, error) {
	own, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	return &spawner{niceness: s.jobNiceness(own)}, checkShares(s.Config)
}

// spawn starts the job's main process. Its stdin is the warden's, /dev/null.
func (sp *spawner) spawn(spec Spec, stdout, stderr int) (int, error) {
	c, err := commandFor(spec)
	if err != nil {
		return 0, err
	}
	for _, folder := range spec.folders() {
		if _, err := os.Stat(folder); err != nil {
			return 0, err
		}
	}
	pid, err := children.start(func() (int, error) {
		return syscall.ForkExec(c.path, c.args, &syscall.ProcAttr{
			Dir:   spec.Folder,
			Env:   c.env,
			Files: []uintptr{0, uintptr(stdout), uintptr(stderr)},
			Sys:   &syscall.SysProcAttr{Setpgid: true},
		})
	})
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return 0, execError{errno}
	}
	if err == nil {
		_ = unix.Setpriority(unix.PRIO_PGRP, pid, sp.niceness)
	}
	return pid, err
}

// SlackenTimers does nothing here.
func SlackenTimers() {}
