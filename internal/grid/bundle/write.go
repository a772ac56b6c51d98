package bundle

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
)

const (
	// streamBuffer gathers headers and small files. Larger pieces pass it by.
	streamBuffer = 32 << 10
	// readFlags keep a named pipe that has taken a file's place from blocking.
	readFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOFOLLOW
)

type chunk [256 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func copyContent(w io.Writer, r io.Reader, size int64) (int64, error) {
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	// The struct hides ReadFrom, which would allocate a buffer for each file.
	return io.CopyBuffer(struct{ io.Writer }{w}, io.LimitReader(r, size), buffer[:])
}

// write makes a stream of the entries. After an error the stream lacks its end, so that [Unpack] refuses it.
func write(w io.Writer, entries []entry, open func(name string) (*os.File, error)) error {
	buffered := bufio.NewWriterSize(w, streamBuffer)
	archive := tar.NewWriter(buffered)
	for _, e := range entries {
		if err := archive.WriteHeader(e.header()); err != nil {
			return fmt.Errorf("packing %q: %w", e.name, err)
		}
		if e.mode.IsRegular() {
			if err := writeContent(archive, e, open); err != nil {
				return fmt.Errorf("packing %q: %w", e.name, err)
			}
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// header leaves out owners, and the times of folders and links, so that the same files give the same bytes.
func (e *entry) header() *tar.Header {
	h := &tar.Header{Typeflag: tar.TypeReg, Name: e.name, Mode: int64(e.permissions()), Size: e.size, ModTime: e.modified, Format: tar.FormatPAX}
	if e.mode.IsDir() {
		h.Typeflag, h.Name = tar.TypeDir, e.name+"/"
	} else if e.isLink() {
		h.Typeflag, h.Linkname = tar.TypeSymlink, e.target
	}
	return h
}

func writeContent(w io.Writer, e entry, open func(name string) (*os.File, error)) error {
	file, err := open(e.name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkUnchanged(file, e); err != nil {
		return err
	}
	copied, err := copyContent(w, file, e.size)
	if err != nil {
		return err
	}
	if copied < e.size {
		return errChanged
	}
	return checkUnchanged(file, e)
}

var errChanged = errors.New("it changed while it was read; try again once nothing writes to it")

func checkUnchanged(file *os.File, e entry) error {
	info, err := file.Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Size() != e.size) {
		return errChanged
	}
	return err
}
