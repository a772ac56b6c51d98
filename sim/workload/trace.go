package workload

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Trace is the log of a real machine.
type Trace struct {
	Name string
	// Format names the kind of file, such as "SWF".
	Format string
	// Records are in order of submission, and their ids are unique.
	Records []Record
	// Skipped counts the file's other records, by the reason why they are no job.
	Skipped map[string]int
	// Cores is the size of the machine, or zero if the file does not say.
	Cores int
	// Budgets and Bids count the records that have one.
	Budgets, Bids int
	// Notes say what had to be assumed in reading it, each in a sentence.
	Notes []string
}

// Record is one job of a trace.
type Record struct {
	ID     string
	Submit market.Time
	// Estimate is the time asked for, at which the job is killed. Zero means that nobody is told
	// how long the job takes, and that it has no limit.
	Runtime, Estimate time.Duration
	Cores             int
	// Memory is in bytes, for the whole job. It and GPUs are zero where the file gives none.
	Memory int64
	GPUs   int
	// Deadline is how long after Submit the job should have finished, or zero.
	Deadline time.Duration
	// Type is the type of resource that it needs, or empty.
	Type            string
	User, Partition string
	// Budget is what the job is worth. Failing that, Bid is what it pays at most for a core-hour,
	// however long it runs. Zero means that the file does not say.
	Budget market.Money
	Bid    market.Rate
	// Waited is how long the job really waited for its start, or nil.
	Waited *time.Duration
}

// Window is a stretch of a trace: from From, up to but not including To.
type Window struct{ From, To time.Duration }

// Split is a way to share a trace out between sites.
type Split string

const (
	// SplitByUser deals the users out to the sites in turn.
	SplitByUser Split = "user"
	// SplitByPartition sends a partition to the site of its name, and deals out the rest in turn.
	SplitByPartition Split = "partition"
	// SplitRandomly draws a site for each job.
	SplitRandomly Split = "random"
	// SplitCopy gives every site the whole trace.
	SplitCopy Split = "copy"
)

// Splits lists the ways to share a trace out.
var Splits = []Split{SplitByUser, SplitByPartition, SplitRandomly, SplitCopy}

// Windowed returns the trace's records within the window, and the time that becomes 0.
func (w *Workload) Windowed() (records []Record, origin market.Time) {
	records = w.Trace.Records
	if w.Window == nil || len(records) == 0 {
		return records, 0
	}
	return records[firstFrom(records, w.Window.From):firstFrom(records, w.Window.To)], records[0].Submit.Add(w.Window.From)
}

// firstFrom returns the index of the first record submitted at least d after the first of all.
func firstFrom(records []Record, d time.Duration) int {
	return sort.Search(len(records), func(i int) bool { return records[i].Submit >= records[0].Submit.Add(d) })
}

// share returns each site's records, and the time in them that becomes 0.
func (w *Workload) share(sites []Site, source Source) ([][]*Record, market.Time) {
	records, origin := w.Windowed()
	siteOf := func(*Record) int { return 0 }
	switch w.Split {
	case SplitByUser:
		siteOf = deal(records, sites, func(r *Record) string { return r.User }, false)
	case SplitByPartition:
		siteOf = deal(records, sites, func(r *Record) string { return r.Partition }, true)
	case SplitRandomly:
		random := source.Sub("split").Rand()
		siteOf = func(*Record) int { return random.IntN(len(sites)) }
	case SplitCopy:
	}
	if w.ResampleWeeks && len(records) > 0 {
		records = resample(records, w.WholeWeeks(), source.Sub("weeks").Rand())
	}
	shares := make([][]*Record, len(sites))
	shares[0] = make([]*Record, 0, len(records)/len(sites))
	for i := range records {
		site := siteOf(&records[i])
		shares[site] = append(shares[site], &records[i])
	}
	for i := 1; w.Split == SplitCopy && i < len(shares); i++ {
		shares[i] = shares[0]
	}
	return shares, origin
}

// deal gives each distinct key a site. Keys take their turns in order, numbers by their value.
func deal(records []Record, sites []Site, key func(*Record) string, byName bool) func(*Record) int {
	siteOf := map[string]int{}
	for i := range records {
		siteOf[key(&records[i])] = 0
	}
	named := map[string]int{}
	for i := 0; byName && i < len(sites); i++ {
		named[sites[i].Name] = i
	}
	turn := 0
	for _, k := range slices.SortedFunc(maps.Keys(siteOf), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		site, ok := named[k]
		if !ok {
			site, turn = turn%len(sites), turn+1
		}
		siteOf[k] = site
	}
	return func(r *Record) int { return siteOf[key(r)] }
}

const week = 7 * 24 * time.Hour

// WholeWeeks returns the number of whole weeks from the first job in the window to the last.
func (w *Workload) WholeWeeks() int {
	records, _ := w.Windowed()
	if len(records) == 0 {
		return 0
	}
	return int(records[len(records)-1].Submit.Sub(records[0].Submit) / week)
}

// resample draws the weeks with replacement, which keeps the daily and weekly cycles. What is left
// after the last whole week stays in its place.
func resample(records []Record, weeks int, random *rand.Rand) []Record {
	var drawn []Record
	weekStart := func(n int) int { return firstFrom(records, time.Duration(n)*week) }
	for place := range weeks {
		from := random.IntN(weeks)
		for _, r := range records[weekStart(from):weekStart(from+1)] {
			r.ID, r.Submit = r.ID+"@"+strconv.Itoa(place+1), r.Submit.Add(time.Duration(place-from)*week)
			drawn = append(drawn, r)
		}
	}
	return append(drawn, records[weekStart(weeks):]...)
}
