package workload

import (
	"cmp"
	"maps"
	"slices"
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
	// Notes say what had to be assumed in reading it, each in a sentence.
	Notes []string
}

// Record is one job of a trace.
type Record struct {
	ID     string
	Submit market.Time
	// Estimate is the time asked for, at which the job is killed.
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
	position := func(d time.Duration) int {
		i, _ := slices.BinarySearchFunc(records, records[0].Submit.Add(d), func(r Record, t market.Time) int { return cmp.Compare(r.Submit, t) })
		return i
	}
	return records[position(w.Window.From):position(w.Window.To)], records[0].Submit.Add(w.Window.From)
}

// share returns each site's records.
func (w *Workload) share(sites []Site, source Source) [][]*Record {
	records, _ := w.Windowed()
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
	shares := make([][]*Record, len(sites))
	for i := range records {
		site := siteOf(&records[i])
		shares[site] = append(shares[site], &records[i])
	}
	for i := 1; w.Split == SplitCopy && i < len(shares); i++ {
		shares[i] = shares[0]
	}
	return shares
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

func (s *Stream) replay() {
	_, origin := s.workload.Windowed()
	for i, r := range s.Records {
		j := &s.Jobs[i]
		j.Submitted, j.Runtime, j.Estimate, j.Cores = r.Submit-origin, r.Runtime, r.Estimate, r.Cores
	}
}
