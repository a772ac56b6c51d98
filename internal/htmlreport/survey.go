package htmlreport

import (
	"cmp"
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

// extent is what must be known of a run before its jobs can be sorted into the cells of its figures.
type extent struct {
	sites []sim.SiteResult
	cores int
	// period runs from the first submission until the last job ended.
	period
	mechanisms []market.Mechanism
	// lostAttempts counts the runs of jobs that a failure undid. A Result does not say when they were.
	lostAttempts int
	// busiest lists the sites by the share of their cores in use, and rank is each site's place in that list.
	busiest, rank []int
	// coreRanges counts, by site, the runs of neighbouring cores that jobs had.
	coreRanges []int
}

// served leaves out the jobs that a failure lost for good, as the summary does.
func served(j *sim.JobResult) bool { return j.Ran && j.Outcome != market.Lost }

func coreHours(j *sim.JobResult) float64 { return market.CoreHours(j.Cores, j.Finish.Sub(j.Start)) }

func survey(result *sim.Result) *extent {
	e := &extent{sites: result.Sites(), period: period{from: market.Never}, lostAttempts: result.Summary.LostAttempts}
	var used [mechanisms]bool
	use := make([]float64, len(e.sites))
	e.coreRanges = make([]int, len(e.sites))
	for j := range result.Jobs() {
		e.from, e.to = min(e.from, j.Submitted), max(e.to, j.Submitted, j.Answered)
		if served(j) {
			e.to, used[j.Mechanism] = max(e.to, j.Finish), true
			e.coreRanges[j.Seller] += len(j.Allocated)
			use[j.Seller] += coreHours(j) / float64(e.sites[j.Seller].Cores)
		}
	}
	if e.from = min(e.from, e.to); e.from == e.to {
		e.to = e.from.Add(market.Seconds(1))
	}
	if e.from < e.to/50 {
		e.from = 0 // gives the axis its first tick
	}
	for m := range mechanisms {
		if used[m] {
			e.mechanisms = append(e.mechanisms, m)
		}
	}
	for _, site := range e.sites {
		e.cores += site.Cores
	}
	e.busiest = largestFirst(use, func(x float64) float64 { return x })
	e.rank = make([]int, len(e.sites))
	for rank, site := range e.busiest {
		e.rank[site] = rank
	}
	return e
}

// largestFirst returns the places of the items, in order of falling size.
func largestFirst[T any](items []T, size func(T) float64) []int {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(items[b]), size(items[a])) })
	return order
}
