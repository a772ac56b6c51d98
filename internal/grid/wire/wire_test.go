package wire

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"testing"
	"testing/iotest"
)

func TestCopyKeepsTheBytesAndTheirChecksum(t *testing.T) {
	for _, size := range []int{0, 1, piece - 1, piece, 3*piece + 7} {
		data := make([]byte, size)
		rand.Read(data)
		atOnce := func(w io.Writer) error { _, err := w.Write(data); return err }
		for _, content := range []Content{atOnce, From(iotest.HalfReader(bytes.NewReader(data)))} {
			var copied bytes.Buffer
			n, checksum, err := Copy(&copied, content)
			if err != nil || n != int64(size) || checksum != Checksum(data) || !bytes.Equal(copied.Bytes(), data) {
				t.Errorf("%d bytes gave %d, %s, %v", size, n, checksum, err)
			}
		}
	}
}

func TestPipeReportsTheSideThatFailedFirst(t *testing.T) {
	failure := errors.New("failure")
	readAll := func(r io.Reader) error {
		if _, err := io.ReadAll(r); err != nil {
			return errors.New("cut short")
		}
		return nil
	}
	if err := Pipe(From(iotest.ErrReader(failure)), readAll); !errors.Is(err, failure) {
		t.Errorf("content that fails gave %v", err)
	}
	if err := Pipe(From(rand.Reader), func(io.Reader) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("a reader that gives up gave %v", err)
	}
}
