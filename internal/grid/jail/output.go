package jail

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	bufferSize  = 64 << 10
	largestPipe = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// An output carries a job's stdout and stderr from pipes to files. With the files themselves, a job could
// pass its limit between two polls, ignore a full disk, and not open /dev/stdout under Landlock.
type output struct {
	stdout, stderr  stream
	limit, received int64
	abort           func(verdict)
	cutOff          bool // the limit was passed, or a write failed
}

// A stream keeps both ends of its pipe, so that it is ready only when it has data.
type stream struct {
	readEnd, writeEnd int
	path              string
	file              *os.File
	written           int64
}

func newOutput(spec Spec, abort func(verdict)) (*output, error) {
	o := &output{limit: spec.Output, abort: abort}
	if err := o.stdout.open(spec.Stdout); err != nil {
		return nil, err
	}
	if err := o.stderr.open(spec.Stderr); err != nil {
		_ = o.stdout.close()
		return nil, err
	}
	return o, nil
}

// copyUntil copies output until the descriptor done is ready.
func (o *output) copyUntil(done int) {
	for {
		if _, ready := o.copyOnce(done, -1); ready {
			return
		}
	}
}

func (o *output) copyFor(d time.Duration) {
	for deadline := time.Now().Add(d); time.Now().Before(deadline); {
		o.copyOnce(-1, int(d.Milliseconds()))
	}
}

// finish stores what the ended job left in the pipes. The bound is for a writer outside the job.
func (o *output) finish() {
	for range largestPipe / bufferSize {
		if more, _ := o.copyOnce(-1, 0); !more {
			break
		}
	}
	o.check(errors.Join(o.stdout.close(), o.stderr.close()))
}

// copyOnce waits for output or for done, and copies up to one buffer from each pipe.
func (o *output) copyOnce(done, milliseconds int) (more, isDone bool) {
	polled := [...]unix.PollFd{
		{Fd: int32(o.stdout.readEnd), Events: unix.POLLIN},
		{Fd: int32(o.stderr.readEnd), Events: unix.POLLIN},
		{Fd: int32(done), Events: unix.POLLIN},
	}
	_, err := unix.Poll(polled[:], milliseconds)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(polled[:], milliseconds)
	}
	for i, s := range [...]*stream{&o.stdout, &o.stderr} {
		if polled[i].Revents != 0 {
			o.copy(s)
			more = true
		}
	}
	return more, polled[2].Revents != 0
}

func (o *output) copy(s *stream) {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	n, _ := syscall.Read(s.readEnd, buffer[:])
	if n <= 0 || o.cutOff {
		return
	}
	o.received += int64(n)
	if excess := o.received - o.limit; o.limit > 0 && excess > 0 {
		o.abort(verdict{exceeded: OutputLimit, problem: "printed more than its output limit of " + bytesText(o.limit)})
		o.cutOff = true
		n -= int(excess)
	}
	o.check(s.write(buffer[:n]))
}

func (o *output) check(err error) {
	if err == nil {
		return
	}
	problem := fmt.Sprintf("its output could not be written: %v", err)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		problem = "its output could not be written, as the worker's disk is full"
	}
	o.abort(verdict{problem: problem, fault: true})
	o.cutOff = true
}

func (s *stream) open(path string) error {
	ends, err := pipe()
	if err != nil {
		return os.NewSyscallError("pipe", err)
	}
	s.readEnd, s.writeEnd, s.path = ends[0], ends[1], path
	// A job can read its own pipe through /proc, so a ready one may yet be empty.
	_, _ = unix.FcntlInt(uintptr(s.readEnd), unix.F_SETFL, unix.O_NONBLOCK)
	return nil
}

func (s *stream) close() error {
	syscall.Close(s.readEnd)
	syscall.Close(s.writeEnd)
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

func (s *stream) write(data []byte) (err error) {
	if s.path == "" || len(data) == 0 {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	n, err := s.file.Write(data)
	s.written += int64(n)
	return err
}
