package trace

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

// dialect is what sets one format with named columns apart from another.
type dialect interface {
	// fit returns a row's cells, one for each title, or nil if the line is no row. It may take further lines.
	fit(cells []string, l *lines) ([]string, error)
	// job reads the table's current cells.
	job() row
}

// table reads the rows below a header.
type table struct {
	*builder
	splitter
	notation
	roles *layout

	// current are the cells being read, and fault the worst thing found in them.
	current []string
	fault   error
	// held are the rows from the first ambiguous one on. They wait for a value that shows the notation.
	held    []heldRow
	serials serialDates
}

type heldRow struct {
	line  int
	cells []string
}

func newTable(b *builder, h *header, roles *layout) *table {
	b.line = h.headerLine
	// Where the comma is the decimal mark, spreadsheets part cells with semicolons or tabs.
	return &table{builder: b, splitter: splitter{header: h}, roles: roles, notation: notation{pointByDefault: h.separator != ";" && h.separator != "\t"}}
}

func (t *table) readRows(d dialect, text io.Reader) error {
	l := newLines(t.path, text)
	for l.next() {
		if l.number <= t.headerLine {
			continue
		}
		t.line = l.number
		if err := t.readRow(d, l); l.err() != nil {
			return l.err()
		} else if err != nil {
			return err
		}
	}
	if l.err() != nil {
		return l.err()
	}
	t.dated = t.layout != ""
	return cmp.Or(t.release(d, true), t.serials.check(t.path))
}

func (t *table) readRow(d dialect, l *lines) error {
	cells, err := t.splitRow(l)
	if err != nil {
		return t.errorf(`a quote opens a cell and is not closed; write a quote within a quoted cell as ""`)
	}
	if t.isFiller(cells) {
		return nil
	}
	if reason := whyNoRecord(cells); reason != "" {
		return t.add(&row{skip: reason})
	}
	if cells, err = d.fit(cells, l); cells == nil {
		return err
	}
	before := t.notation
	r, err := t.parse(d, cells)
	switch {
	case err != nil && !isAmbiguous(err):
		return t.errorf("%w", err)
	case err == nil && len(t.held) == 0:
		return t.addRow(&r)
	case t.read+len(t.held) >= maxRecords:
		return t.tooManyRecords()
	}
	t.held = append(t.held, heldRow{t.line, slices.Clone(cells)})
	if t.decimal == before.decimal && t.order == before.order {
		return nil
	}
	return t.release(d, false)
}

// release adds the held rows up to the first that is still ambiguous, which at the file's end is an error.
func (t *table) release(d dialect, atEnd bool) error {
	for ; len(t.held) > 0; t.held = t.held[1:] {
		t.line = t.held[0].line
		r, err := t.parse(d, t.held[0].cells)
		if isAmbiguous(err) && !atEnd {
			return nil
		} else if err != nil {
			return t.errorf("%w", err)
		}
		if err := t.addRow(&r); err != nil {
			return err
		}
	}
	t.held = nil
	return nil
}

func isAmbiguous(err error) bool {
	_, ok := errors.AsType[ambiguityError](err)
	return ok
}

// isFiller knows empty rows, rules, comments, and the header again where two files were joined.
func (t *table) isFiller(cells []string) bool {
	first := strings.TrimSpace(cells[0])
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.Trim(cell, " \t\u00a0\x00\x1a,;-=`") != "" }) ||
		strings.HasPrefix(first, "#") && len(cells) < len(t.titles) ||
		slices.EqualFunc(cells, t.titles, func(cell, title string) bool { return strings.EqualFold(strings.Trim(cell, " \ufeff"), title) })
}

func whyNoRecord(cells []string) string {
	switch first := strings.TrimSpace(cells[0]); {
	case strings.HasPrefix(first, "#"):
		return "commented out"
	case strings.EqualFold(first, "total"), strings.EqualFold(first, "totals"), strings.EqualFold(first, "grand total"):
		return "row of totals"
	}
	return ""
}

func (t *table) wrongWidth(cells []string, advice string) error {
	return t.errorf("the header has %d columns, and this row has %d; %s", len(t.titles), len(cells), advice)
}

func (t *table) parse(d dialect, cells []string) (row, error) {
	t.current, t.fault = cells, nil
	r := d.job()
	return r, t.fault
}

// addRow copies the row's names, which would otherwise keep its whole line in memory.
func (t *table) addRow(r *row) error {
	r.id = t.keep([]byte(r.id))
	r.kind, r.user, r.partition = t.intern([]byte(r.kind)), t.intern([]byte(r.user)), t.intern([]byte(r.partition))
	return t.add(r)
}
