// Package input opens users' files, and words the errors that point into them.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is a fault in what the user gave, as opposed to one in the program or the machine.
type Error struct {
	// Where is a file's name or a flag. It may be empty, and Line zero.
	Where string
	Line  int
	Err   error
}

// Errorf returns an *Error with a formatted cause.
func Errorf(where string, line int, format string, args ...any) error {
	return &Error{where, line, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	switch {
	case e.Where == "":
		return e.Err.Error()
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.Where, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.Where, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Open returns the text of a file, unpacked if it is gzipped and without its byte-order mark.
// Reading fails once the text exceeds limit bytes.
func Open(path string, limit int64) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, &Error{Where: path, Err: cause(err)}
	}
	buffered := bufio.NewReaderSize(file, 1<<16)
	var content io.Reader = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		if content, err = gzip.NewReader(buffered); err != nil {
			return nil, errors.Join(&Error{Where: path, Err: cause(err)}, file.Close())
		}
	}
	return &File{transform.NewReader(content, unicode.BOMOverride(transform.Nop)), file, buffered, path, limit, limit}, nil
}

// Read returns all of what Open gives.
func Read(path string, limit int64) ([]byte, error) {
	r, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// File is an open file's text.
type File struct {
	text        io.Reader
	file        *os.File
	buffered    *bufio.Reader
	path        string
	limit, left int64
}

// Close closes the file.
func (r *File) Close() error { return r.file.Close() }

// ShareRead returns about how much of the file has been read, from 0 to 1. For a pipe it returns 1.
func (r *File) ShareRead() float64 {
	at, _ := r.file.Seek(0, io.SeekCurrent)
	at -= int64(r.buffered.Buffered())
	if info, err := r.file.Stat(); err == nil && at > 0 && at < info.Size() {
		return float64(at) / float64(info.Size())
	}
	return 1
}

func (r *File) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	if r.left -= int64(n); r.left < 0 {
		return 0, Errorf(r.path, 0, "is larger than the limit of %d MiB", r.limit>>20)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = &Error{Where: r.path, Err: cause(err)}
	}
	return n, err
}

func cause(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the gzip data ends too early; the file is incomplete, so copy or download it again")
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return errors.New("the gzip data is damaged, so copy or download the file again")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
