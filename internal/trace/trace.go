// Package trace reads the job logs of real machines.
package trace

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// The limits on a trace. The largest public logs have about a tenth of each.
const (
	maxBytes   = 8 << 30
	maxLine    = 1 << 20
	maxRecords = 30_000_000
)

// Read reads a trace, which may be gzipped.
func Read(path string) (*workload.Trace, error) {
	r, err := input.Open(path, maxBytes)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return parse(path, r)
}

func parse(path string, r io.Reader) (*workload.Trace, error) {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	b := &builder{path: path, names: map[string]string{}}
	b.Name, b.Skipped = strings.TrimSuffix(name, filepath.Ext(name)), map[string]int{}
	if err := readSWF(b, r); err != nil {
		return nil, err
	}
	b.finish()
	return &b.Trace, nil
}

// builder collects records under the rules that all formats share.
type builder struct {
	workload.Trace
	path  string
	line  int
	read  int
	names map[string]string
}

// row is a record as a file gives it. Times are in seconds, and anything unknown is zero or less,
// but for the submit time, which is unknown if it is negative.
type row struct {
	id, user, partition       string
	submit, runtime, estimate float64
	cores                     float64
}

func (b *builder) errorf(format string, args ...any) error {
	return input.Errorf(b.path, b.line, format, args...)
}

// intern returns one string for all the records that share a name.
func (b *builder) intern(name []byte) string {
	s, ok := b.names[string(name)]
	if !ok {
		s = string(name)
		b.names[s] = s
	}
	return s
}

func (b *builder) add(r *row) error {
	if b.read++; b.read > maxRecords {
		return b.errorf("a trace can have at most %d records; cut it into parts", maxRecords)
	}
	horizon := workload.Horizon.Seconds()
	switch {
	case !(r.runtime > 0):
		b.Skipped["no run time"]++
	case !(r.cores > 0):
		b.Skipped["no processors"]++
	case !(r.submit >= 0):
		b.Skipped["no submit time"]++
	case r.submit > 2*horizon:
		return b.errorf("the submit time %.0f is more than 200 years; times must be in seconds", r.submit)
	case r.runtime > horizon:
		return b.errorf("the run time %.0f is more than 100 years; times must be in seconds", r.runtime)
	case r.cores > 1<<31 || r.cores != float64(int(r.cores)):
		return b.errorf("%v is not a number of processors", r.cores)
	default:
		if !(r.estimate > 0) {
			r.estimate = r.runtime
		}
		b.Records = append(b.Records, workload.Record{
			ID: r.id, Submit: market.Time(market.Seconds(r.submit)), Cores: int(r.cores), User: r.user, Partition: r.partition,
			Runtime: market.Seconds(r.runtime), Estimate: market.Seconds(min(r.estimate, horizon)),
		})
	}
	return nil
}

// firstEpoch is in 1985. No log counts that far from its own start, so later times are dates.
const firstEpoch = market.Time(500_000_000 * 1e9)

func (b *builder) finish() {
	bySubmit := func(x, y workload.Record) int { return cmp.Compare(x.Submit, y.Submit) }
	b.numberRepeats()
	if !slices.IsSortedFunc(b.Records, bySubmit) {
		slices.SortStableFunc(b.Records, bySubmit)
	}
	if len(b.Records) > 0 && b.Records[0].Submit >= firstEpoch {
		origin := b.Records[0].Submit
		for i := range b.Records {
			b.Records[i].Submit -= origin
		}
	}
}

// numberRepeats makes ids unique, since schedulers reuse theirs: the second 7 becomes 7#2.
func (b *builder) numberRepeats() {
	rising := true
	for i := 1; rising && i < len(b.Records); i++ {
		x, y := b.Records[i-1].ID, b.Records[i].ID
		rising = len(x) < len(y) || len(x) == len(y) && x < y
	}
	if rising {
		return
	}
	seen := make(map[string]int, len(b.Records))
	for i := range b.Records {
		r := &b.Records[i]
		for id := r.ID; seen[r.ID] > 0; {
			seen[id]++
			r.ID = id + "#" + strconv.Itoa(seen[id])
		}
		seen[r.ID]++
	}
}
