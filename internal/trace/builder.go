package trace

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/gridmarket-go/gridmarket/internal/bulk"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

const (
	// unknown stands for a number that the file does not give.
	unknown = -1
	// firstEpoch is in 1985. No log counts that far from its own start, so later times are dates.
	firstEpoch = 500_000_000
	horizon    = float64(workload.Horizon / time.Second)
	maxCount   = math.MaxInt32
	maxMemory  = 1 << 60
	maxCredits = 1e12
)

// row is a record as a file gives it, in seconds and bytes. Anything unknown is zero or less, but for
// the submit time, which is unknown if it is negative.
type row struct {
	id, kind, user, partition           string
	submit, runtime, estimate, deadline float64
	cores, gpus, memory                 float64
	budget, bid                         float64
	waited                              *time.Duration
	// openEnded says that the job has no estimate at all, rather than one that the file leaves out.
	openEnded bool
	// skip is a format's own reason why this is no job.
	skip string
	// notes say what was assumed of this job. Each continues "For 3 of 10 jobs, ".
	notes []string
}

// builder collects records under the rules that all formats share.
type builder struct {
	workload.Trace
	path      string
	shareRead func() float64
	// line is where errors point.
	line      int
	read      int
	unlimited int
	assumed   map[string]int
	names     map[string]string
	ids       strings.Builder
	// dated says that the file's times are dates, even if they are before firstEpoch.
	dated bool
	// Few files have ids or times that fall. Noticing it on the way saves two passes over the records.
	idsFall, timesFall bool
}

func newBuilder(path string) *builder {
	return &builder{Trace: workload.Trace{Skipped: map[string]int{}}, path: path, assumed: map[string]int{}, names: map[string]string{}}
}

func (b *builder) errorf(format string, args ...any) error {
	return input.Errorf(b.path, b.line, format, args...)
}

// intern returns one string for all the records that share a name, however its accents are encoded.
func (b *builder) intern(name []byte) string {
	s, ok := b.names[string(name)]
	if !ok {
		raw := string(name)
		s = norm.NFC.String(raw)
		b.names[raw] = s
	}
	return s
}

// keep copies an id into a block that it shares with its neighbours, to save an allocation a job.
func (b *builder) keep(id []byte) string {
	if b.ids.Cap()-b.ids.Len() < len(id) {
		b.ids = strings.Builder{}
		b.ids.Grow(max(len(id), 16<<10))
	}
	b.ids.Write(id)
	return b.ids.String()[b.ids.Len()-len(id):]
}

// add makes the row a job or counts it as skipped. A row without an id gets its place in the file.
func (b *builder) add(r *row) error {
	if b.read++; b.read > maxRecords {
		return b.tooManyRecords()
	}
	if reason := r.whySkipped(); reason != "" {
		b.Skipped[reason]++
		return nil
	}
	if err := r.check(); err != nil {
		return b.errorf("%w", err)
	}
	if r.id == "" {
		r.id = strconv.Itoa(b.read)
	}
	if r.estimate <= 0 && !r.openEnded {
		r.estimate = r.runtime
		b.unlimited++
	}
	for _, note := range r.notes {
		b.assumed[note]++
	}
	if len(b.Records) == cap(b.Records) {
		b.Records = append(bulk.Make[workload.Record](0, b.recordsExpected()), b.Records...)
	}
	b.Records = append(b.Records, workload.Record{
		ID: r.id, Type: r.kind, User: r.user, Partition: r.partition, Submit: instant(r.submit),
		Runtime: span(r.runtime), Estimate: span(r.estimate), Deadline: span(r.deadline),
		Cores: int(r.cores), GPUs: int(max(r.gpus, 0)), Memory: int64(max(r.memory, 0)), Waited: r.waited,
	})
	if record := &b.Records[len(b.Records)-1]; r.budget > 0 {
		record.Budget = max(market.Credits(r.budget), 1)
	} else if r.bid > 0 {
		record.Bid = market.Rate(r.bid)
	}
	if n := len(b.Records); n > 1 {
		x, y := &b.Records[n-2], &b.Records[n-1]
		b.idsFall = b.idsFall || len(x.ID) > len(y.ID) || len(x.ID) == len(y.ID) && x.ID >= y.ID
		b.timesFall = b.timesFall || x.Submit > y.Submit
	}
	return nil
}

// recordsExpected spares copying the records as they grow. It errs on the high side, as room that is never used costs no memory.
func (b *builder) recordsExpected() int {
	const sample, mostGrowth = 16384, 256
	n := float64(len(b.Records))
	if n == 0 {
		return sample
	}
	return int(min(max(1.25*n/b.shareRead(), 2*n), mostGrowth*n, maxRecords+1))
}

func (b *builder) tooManyRecords() error {
	return b.errorf("a trace can have at most %d records; cut it into parts", maxRecords)
}

func (r *row) whySkipped() string {
	switch {
	case r.skip != "":
		return r.skip
	case r.runtime <= 0:
		return "no run time"
	case r.cores <= 0:
		return "no processors"
	case r.submit < 0:
		return "no submit time"
	}
	return ""
}

func (r *row) check() error {
	switch {
	case r.submit > 2*horizon:
		return fmt.Errorf("the submit time %.15g is more than 200 years; times must be in seconds", r.submit)
	case r.runtime > horizon:
		return fmt.Errorf("the run time %.15g is more than 100 years; times must be in seconds", r.runtime)
	case !isCount(r.cores):
		return fmt.Errorf("%.15g is not a number of processors", r.cores)
	case r.gpus > 0 && !isCount(r.gpus):
		return fmt.Errorf("%.15g is not a number of GPUs", r.gpus)
	case max(r.budget, r.bid) > maxCredits:
		return fmt.Errorf("a budget or bid of %.15g is above the limit of %g credits", max(r.budget, r.bid), maxCredits)
	case r.memory > maxMemory:
		return fmt.Errorf("%.15g bytes is more memory than any machine has", r.memory)
	}
	return nil
}

func isCount(x float64) bool { return x >= 0 && x <= maxCount && x == float64(int(x)) }

// span converts seconds to a duration that is zero only if they are unknown.
func span(seconds float64) time.Duration {
	if seconds <= 0 {
		return 0
	}
	return max(market.Seconds(min(seconds, horizon)), 1)
}

// instant rounds a date to the microsecond, since a float64 holds no more of it.
func instant(seconds float64) market.Time {
	if seconds >= firstEpoch {
		return market.Time(math.Round(seconds*1e6)) * 1000
	}
	return market.Time(market.Seconds(seconds))
}

func (b *builder) finish() *workload.Trace {
	b.note(b.unlimited, "the file gives no time limit, so the run time serves as a perfect estimate")
	for _, note := range slices.Sorted(maps.Keys(b.assumed)) {
		b.note(b.assumed[note], note)
	}
	if b.idsFall {
		b.note(b.numberRepeats(), "the id was already taken, so it gets a suffix such as #2")
	}
	if b.timesFall {
		b.sort()
	}
	early, _ := slices.BinarySearchFunc(b.Records, instant(firstEpoch), func(r workload.Record, t market.Time) int { return cmp.Compare(r.Submit, t) })
	if early == 0 || b.dated && early == len(b.Records) {
		for i := len(b.Records) - 1; i >= 0; i-- {
			b.Records[i].Submit -= b.Records[0].Submit
		}
	} else if early < len(b.Records) {
		b.note(early, "the submit time is before 1985 or no date, so the other jobs come many years later")
	}
	return &b.Trace
}

func (b *builder) note(jobs int, assumption string) {
	if jobs > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf("For %d of %d jobs, %s.", jobs, len(b.Records), assumption))
	}
}

// sort orders by submit time, then by place in the file. It sorts places, since records are large.
func (b *builder) sort() {
	places := make([]int32, len(b.Records))
	for i := range places {
		places[i] = int32(i)
	}
	slices.SortFunc(places, func(i, j int32) int {
		return cmp.Or(cmp.Compare(b.Records[i].Submit, b.Records[j].Submit), cmp.Compare(i, j))
	})
	sorted := make([]workload.Record, len(places))
	for i, place := range places {
		sorted[i] = b.Records[place]
	}
	b.Records = sorted
}

// numberRepeats makes ids unique, since schedulers reuse theirs: the second 7 becomes 7#2.
func (b *builder) numberRepeats() (repeats int) {
	seen := make(map[string]int, len(b.Records))
	for i := range b.Records {
		r := &b.Records[i]
		if seen[r.ID] > 0 {
			repeats++
		}
		for id := r.ID; seen[r.ID] > 0; {
			seen[id]++
			r.ID = id + "#" + strconv.Itoa(seen[id])
		}
		seen[r.ID]++
	}
	return repeats
}
