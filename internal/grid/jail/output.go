package jail

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// escapeeTimeout bounds the wait for a pipe that something outside the ended job still holds open.
const escapeeTimeout = time.Second

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// An output carries a job's stdout and stderr from pipes to files. With the files themselves, a job could
// pass its limit between two polls, ignore a full disk, and not open /dev/stdout under Landlock.
type output struct {
	stdout, stderr stream
	limit          int64
	received       atomic.Int64
	abort          func(verdict)
	copying        sync.WaitGroup
}

type stream struct {
	readEnd  *os.File
	writeEnd int
	path     string
	file     *os.File
	written  int64
}

func newOutput(spec Spec, abort func(verdict)) (*output, error) {
	o := &output{limit: spec.Output, abort: abort}
	if err := o.stdout.open(spec.Stdout); err != nil {
		return nil, err
	}
	if err := o.stderr.open(spec.Stderr); err != nil {
		o.stdout.readEnd.Close()
		syscall.Close(o.stdout.writeEnd)
		return nil, err
	}
	return o, nil
}

func (s *stream) open(path string) error {
	ends, err := pipe()
	if err != nil {
		return os.NewSyscallError("pipe", err)
	}
	_ = syscall.SetNonblock(ends[0], true)
	s.readEnd, s.writeEnd, s.path = os.NewFile(uintptr(ends[0]), "pipe"), ends[1], path
	return nil
}

// collect starts copying, once the job has its own copies of the pipes' write ends.
func (o *output) collect() {
	for _, s := range []*stream{&o.stdout, &o.stderr} {
		syscall.Close(s.writeEnd)
		o.copying.Go(func() { o.copy(s) })
	}
}

// finish waits until all that the ended job wrote is in the files.
func (o *output) finish() {
	deadline := time.Now().Add(escapeeTimeout)
	_ = o.stdout.readEnd.SetReadDeadline(deadline)
	_ = o.stderr.readEnd.SetReadDeadline(deadline)
	o.copying.Wait()
	for _, s := range []*stream{&o.stdout, &o.stderr} {
		s.readEnd.Close()
		if s.file != nil {
			o.check(s.file.Close())
		}
	}
}

func (o *output) copy(s *stream) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := s.readEnd.Read(buffer[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			o.drain(s, buffer[:])
		}
		if err != nil || !o.keep(s, buffer[:n]) {
			return
		}
	}
}

// drain keeps what is in the pipe now, since a slow disk or a busy machine can also let the deadline pass.
func (o *output) drain(s *stream, buffer []byte) {
	const largestPipe = 1 << 20
	pipe, err := s.readEnd.SyscallConn()
	if err != nil {
		return
	}
	_ = pipe.Control(func(fd uintptr) {
		for range largestPipe / len(buffer) {
			if n, _ := syscall.Read(int(fd), buffer); n <= 0 || !o.keep(s, buffer[:n]) {
				return
			}
		}
	})
}

// keep stores as much of data as the limit allows, and reports whether the job may go on.
func (o *output) keep(s *stream, data []byte) bool {
	size := int64(len(data))
	excess := o.received.Add(size) - o.limit
	if o.limit <= 0 || excess <= 0 {
		return o.check(s.write(data))
	}
	o.abort(verdict{exceeded: OutputLimit, problem: "printed more than its output limit of " + bytesText(o.limit)})
	o.check(s.write(data[:max(size-excess, 0)]))
	return false
}

func (o *output) check(err error) bool {
	if err == nil {
		return true
	}
	problem := fmt.Sprintf("its output could not be written: %v", err)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		problem = "its output could not be written, as the worker's disk is full"
	}
	o.abort(verdict{problem: problem, fault: true})
	return false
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
