package draw

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Windowed returns the trace's records within the window, and the time that becomes 0.
func Windowed(w *workload.Workload) (records []workload.Record, origin market.Time) {
	records = w.Trace.Records
	if w.Window == nil || len(records) == 0 {
		return records, 0
	}
	return records[firstFrom(records, w.Window.From):firstFrom(records, w.Window.To)], records[0].Submit.Add(w.Window.From)
}

// firstFrom returns the index of the first record submitted at least d after the first of all.
func firstFrom(records []workload.Record, d time.Duration) int {
	return sort.Search(len(records), func(i int) bool { return records[i].Submit >= records[0].Submit.Add(d) })
}

// share returns each site's records, and the time in them that becomes 0.
func share(w *workload.Workload, sites []Site, source Source) ([][]*workload.Record, market.Time) {
	records, origin := Windowed(w)
	siteOf := func(*workload.Record) int { return 0 }
	switch w.Split {
	case workload.SplitByUser:
		siteOf = deal(records, sites, func(r *workload.Record) string { return r.User }, false)
	case workload.SplitByPartition:
		siteOf = deal(records, sites, func(r *workload.Record) string { return r.Partition }, true)
	case workload.SplitRandomly:
		random := source.Sub("split").Rand()
		siteOf = func(*workload.Record) int { return random.IntN(len(sites)) }
	case workload.SplitCopy:
	}
	if w.ResampleWeeks && len(records) > 0 {
		records = resample(records, WholeWeeks(w), source.Sub("weeks").Rand())
	}
	shares := make([][]*workload.Record, len(sites))
	shares[0] = make([]*workload.Record, 0, len(records)/len(sites))
	for i := range records {
		site := siteOf(&records[i])
		shares[site] = append(shares[site], &records[i])
	}
	for i := 1; w.Split == workload.SplitCopy && i < len(shares); i++ {
		shares[i] = shares[0]
	}
	return shares, origin
}

// deal gives each distinct key a site. Keys take their turns in order, numbers by their value.
func deal(records []workload.Record, sites []Site, key func(*workload.Record) string, byName bool) func(*workload.Record) int {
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
	return func(r *workload.Record) int { return siteOf[key(r)] }
}

const week = 7 * 24 * time.Hour

// WholeWeeks returns the number of whole weeks from the first job in the window to the last.
func WholeWeeks(w *workload.Workload) int {
	records, _ := Windowed(w)
	if len(records) == 0 {
		return 0
	}
	return int(records[len(records)-1].Submit.Sub(records[0].Submit) / week)
}

// resample draws the weeks with replacement, which keeps the daily and weekly cycles. What is left
// after the last whole week stays in its place.
func resample(records []workload.Record, weeks int, random *rand.Rand) []workload.Record {
	var drawn []workload.Record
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
