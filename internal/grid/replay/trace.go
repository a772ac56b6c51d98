// Package replay writes a live grid's history as a scenario with its trace, for market-sim.
package replay

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// traceWriter writes runs as a CSV trace, and counts those that it can only approximate.
type traceWriter struct {
	out *csv.Writer
	*Export
}

func newTraceWriter(w io.Writer, e *Export) *traceWriter {
	t := &traceWriter{csv.NewWriter(w), e}
	_ = t.out.Write([]string{"id", "submit", "runtime_s", "cores", "estimate_s", "memory_bytes", "gpus", "user", "budget", "bid", "observed_wait_s"}) // flush reports it
	return t
}

func (t *traceWriter) write(r *portal.Run) error {
	if t.Tasks++; r.Attempts > 1 {
		t.retried++
	}
	if r.State == portal.Cancelled {
		t.cancelled++
	}
	id, held, estimate, budget, bid := r.Job, max(r.Ended.Sub(r.Started), time.Microsecond), "open", "", number(r.Bid)
	if r.Task != nil {
		id += "_" + strconv.Itoa(*r.Task) // with a point, a spreadsheet would take 7.1 and 7.10 for one number
	}
	if r.Seconds > 0 {
		estimate = number(r.Seconds)
		if r.State == portal.Done { // the limit is on the process, and staging its files must not get it killed
			held = min(held, market.Seconds(r.Seconds).Truncate(time.Microsecond))
		}
	}
	if r.Value > 0 {
		budget, bid = number(r.Value), ""
	}
	return t.out.Write([]string{
		id, r.Submitted.UTC().Format("2006-01-02T15:04:05.000000Z"), seconds(held), strconv.Itoa(r.Cores), estimate,
		strconv.FormatInt(r.Memory, 10), strconv.Itoa(r.GPUs), asText(r.User), budget, bid, seconds(max(r.Started.Sub(r.Submitted), 0)),
	})
}

func (t *traceWriter) flush() error {
	t.out.Flush()
	return t.out.Error()
}

func number(x float64) string        { return strconv.FormatFloat(x, 'f', -1, 64) }
func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 6, 64) }

// asText keeps a spreadsheet from reading a name as a number, a date or a formula.
func asText(name string) string {
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) {
		return "'" + name
	}
	return name
}
