package trace

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// lines streams a file's lines, which may end in LF, CRLF or CR.
type lines struct {
	// text is valid until the next call of next.
	text   []byte
	number int

	path    string
	scanner *bufio.Scanner
}

func newLines(path string, r io.Reader) *lines {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, openingSize), maxLine)
	scanner.Split(splitLine)
	return &lines{path: path, scanner: scanner}
}

// next stops as soon as reading has failed, so that a line cut short does not hide the real fault.
func (l *lines) next() bool {
	if !l.scanner.Scan() || l.scanner.Err() != nil {
		return false
	}
	l.text = l.scanner.Bytes()
	l.number++
	return true
}

func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return input.Errorf(l.path, l.number+1, "the line is longer than the limit of %d MiB", maxLine>>20)
	}
	return l.scanner.Err()
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data)
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// lineEnd is bytes.IndexAny for CR and LF, several times faster. It looks at a stretch at a time,
// so that a file without one of the two is not searched to the buffer's end for every line.
func lineEnd(data []byte) int {
	const stretch = 256
	for from := 0; from < len(data); from += stretch {
		part := data[from:min(from+stretch, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return from + cr
		} else if lf >= 0 {
			return from + lf
		}
	}
	return -1
}
