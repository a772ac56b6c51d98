package jail

import (
	"errors"
	"syscall"
	"time"
)

// await copies a job's output until its main process exits, and reaps that. It uses one goroutine where it
// can, since handing work between threads costs a brief job more than its isolation does.
func await(pid int, out *output) (syscall.WaitStatus, syscall.Rusage) {
	notice, err := exitNotice(pid)
	if err != nil {
		return awaitWithoutNotice(pid, out)
	}
	defer syscall.Close(notice)
	out.copyUntil(notice)
	return reap(pid)
}

// awaitWithoutNotice serves macOS, and Linux before 5.3.
func awaitWithoutNotice(pid int, out *output) (status syscall.WaitStatus, usage syscall.Rusage) {
	ends, err := pipe()
	for err != nil { // out of descriptors, until another job ends
		out.copyFor(10 * time.Millisecond)
		if reaped, _ := syscall.Wait4(pid, &status, syscall.WNOHANG, &usage); reaped == pid {
			return status, usage
		}
		ends, err = pipe()
	}
	defer syscall.Close(ends[0])
	reaped := make(chan struct{})
	go func() {
		status, usage = reap(pid)
		close(reaped)
		syscall.Close(ends[1])
	}()
	out.copyUntil(ends[0])
	<-reaped
	return status, usage
}

func reap(pid int) (status syscall.WaitStatus, usage syscall.Rusage) {
	for {
		if _, err := syscall.Wait4(pid, &status, 0, &usage); !errors.Is(err, syscall.EINTR) {
			return status, usage
		}
	}
}
