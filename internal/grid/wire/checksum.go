package wire

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"sync"
)

// ChecksumHeader carries the checksum of a body.
const ChecksumHeader = "Gridmarket-Sha256"

// ErrChecksum reports files that are not as they were when they were stored.
var ErrChecksum = errors.New("the files do not match their checksum")

// Checksum returns the SHA-256 of data, in hexadecimal.
func Checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Content writes some bytes, which may be too many to hold in memory.
type Content = func(io.Writer) error

// From returns the content that is left in r.
func From(r io.Reader) Content {
	return func(w io.Writer) error {
		_, err := io.Copy(w, struct{ io.Reader }{r}) // a file's WriteTo would copy through a small buffer of its own
		return err
	}
}

// piece is how much is written at a time. The network yields 4 to 16 KiB, which are costly
// to write to a file one by one, and too small to hash on another core.
const piece = 128 << 10

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, piece) }}

// Copy writes the content to w, and returns its size and its [Checksum].
func Copy(w io.Writer, content Content) (size int64, checksum string, err error) {
	out, buffer := &summer{w: w, sum: sha256.New()}, buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	defer buffer.Reset(nil)
	buffer.Reset(out)
	if err = content(buffer); err == nil {
		err = buffer.Flush()
	}
	return out.size, hex.EncodeToString(out.sum.Sum(nil)), err
}

// summer hashes a whole piece on another core, while it is written.
type summer struct {
	w    io.Writer
	sum  hash.Hash
	size int64
}

func (s *summer) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); len(p) < piece {
		s.sum.Write(p)
	} else {
		var hashing sync.WaitGroup
		hashing.Go(func() { s.sum.Write(p) })
		defer hashing.Wait()
	}
	return s.w.Write(p)
}
