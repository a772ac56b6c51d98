package trace

import (
	"bufio"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// splitter cuts rows into cells.
type splitter struct {
	*header
	cells  []string
	buffer *bufio.Reader
}

// split returns cells that are valid until its next call. It fails if a quoted cell is not closed.
func (s *splitter) split(line string) ([]string, error) {
	if !s.quoting || !strings.Contains(line, `"`) {
		s.cells = slices.AppendSeq(s.cells[:0], strings.SplitSeq(line, s.separator))
		return s.cells, nil
	}
	cells, err := s.unquote(line, false)
	if errors.Is(err, csv.ErrBareQuote) || err != nil && strings.Count(line, `"`)%2 == 0 {
		return s.unquote(line, true)
	}
	return cells, err
}

// unquote reads one row at a time, so that a stray quote cannot silently swallow the rows after it.
func (s *splitter) unquote(line string, lazily bool) ([]string, error) {
	if s.buffer == nil {
		s.buffer = bufio.NewReader(nil)
	}
	s.buffer.Reset(strings.NewReader(line))
	r := csv.NewReader(s.buffer)
	r.Comma, r.LazyQuotes, r.TrimLeadingSpace = rune(s.separator[0]), lazily, s.separator != "\t"
	if lazily && strings.Contains(line, "\n") {
		return nil, csv.ErrQuote
	}
	return r.Read()
}

// splitRow splits the current line, and those after it for as long as a quoted cell runs on.
func (s *splitter) splitRow(l *lines) ([]string, error) {
	cells, err := s.split(string(l.text))
	if err == nil {
		return cells, nil
	}
	text := slices.Clone(l.text)
	for quotes := 1; quotes%2 == 1 && len(text) < maxLine && l.next(); {
		text = append(append(text, '\n'), l.text...)
		quotes += strings.Count(string(l.text), `"`)
	}
	return s.split(string(text))
}
