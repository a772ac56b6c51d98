package report

import (
	"bufio"
	"io"
	"strconv"

	"github.com/gridmarket-go/gridmarket/sim"
)

// RunWriter writes results.csv, a run at a time.
type RunWriter struct {
	out *bufio.Writer
	row row
}

// NewRunWriter writes the header: the varied keys, if any, then policy, seed and every figure.
func NewRunWriter(w io.Writer, keys []string) *RunWriter {
	r := &RunWriter{out: bufio.NewWriterSize(w, 1<<16)}
	for _, key := range keys {
		r.row.text(key)
	}
	r.row.plain("policy,seed")
	for name := range new(sim.Summary).Figures() {
		r.row.plain(name)
	}
	r.endRow()
	return r
}

// Write adds a run, with the value that each varied key had. Flush reports any error.
func (r *RunWriter) Write(values []string, s *sim.Summary) {
	for _, value := range values {
		if _, err := strconv.ParseFloat(value, 64); err == nil {
			r.row.plain(value) // a sign does not make a number a formula
		} else {
			r.row.text(value)
		}
	}
	r.row.text(s.Policy)
	r.row.plain(strconv.FormatUint(s.Seed, 10))
	for _, x := range s.Figures() {
		if x != nil {
			r.row = strconv.AppendFloat(r.row, *x, 'f', -1, 64)
		}
		r.row.plain("")
	}
	r.endRow()
}

func (r *RunWriter) endRow() {
	r.row[len(r.row)-1] = '\n'
	_, _ = r.out.Write(r.row) // the writer keeps the first error
	r.row = r.row[:0]
}

// Flush ends the file.
func (r *RunWriter) Flush() error { return r.out.Flush() }
