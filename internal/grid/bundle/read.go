package bundle

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
)

// ErrTruncated reports a stream that stops before the bundle's end.
var ErrTruncated = errors.New("the bundle is cut short")

// mostFraming bounds the headers of one entry, and the padding after the last.
const mostFraming = 1 << 20

// reader yields the entries of a stream, and refuses those that no bundle holds.
type reader struct {
	source  *bufio.Reader
	allowed int64
	archive *tar.Reader
}

func newReader(stream io.Reader) *reader {
	r := &reader{source: bufio.NewReaderSize(stream, streamBuffer)}
	r.archive = tar.NewReader(r)
	return r
}

// Read feeds the archive, which would take the end of the stream between two entries for a proper end.
func (r *reader) Read(p []byte) (int, error) {
	if r.allowed < 0 {
		return 0, errors.New("an entry's headers are too long")
	}
	n, err := r.source.Read(p)
	r.allowed -= int64(n)
	if err == io.EOF {
		err = ErrTruncated
	}
	return n, err
}

// next returns io.EOF only once the whole stream has been read without an error.
func (r *reader) next() (entry, error) {
	r.allowed = mostFraming
	h, err := r.archive.Next()
	if err == io.EOF {
		return entry{}, r.finish()
	}
	if err != nil {
		return entry{}, fmt.Errorf("reading the bundle: %w", err)
	}
	r.allowed = h.Size
	e := entry{name: path.Clean(h.Name)}
	switch {
	case len(e.name) > longestName || len(h.Linkname) > longestName:
		return e, fmt.Errorf("the name or target of %.80q is longer than %d bytes", h.Name, longestName)
	case !filepath.IsLocal(h.Name):
		return e, fmt.Errorf("the name %q leaves the folder", h.Name)
	case h.Typeflag == tar.TypeReg:
		e.mode, e.size, e.modified = fs.FileMode(h.Mode).Perm(), h.Size, h.ModTime
	case h.Typeflag == tar.TypeDir:
		e.mode = fs.ModeDir
	case h.Typeflag != tar.TypeSymlink:
		return e, fmt.Errorf("%q is not a file, a folder or a symbolic link", h.Name)
	case !isPlain(e.name, h.Linkname):
		return e, fmt.Errorf("the link %q to %q could leave the folder", h.Name, h.Linkname)
	default:
		e.mode, e.target = fs.ModeSymlink, h.Linkname
	}
	return e, nil
}

// finish reads the zeros with which tar programs fill their last record.
func (r *reader) finish() error {
	for range mostFraming {
		b, err := r.source.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			break
		}
	}
	return errors.New("the stream goes on after the bundle's end")
}
