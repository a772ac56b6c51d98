package workload

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Plan is a run's jobs, counted but not yet made, so that their number can be checked first.
type Plan struct {
	streams []Stream
	names   map[string]bool
}

// Add plans a workload at the given sites. Each workload of a run needs a source of its own.
func (p *Plan) Add(w *Workload, sites []Site, source Source) {
	var shares [][]*Record
	name := w.Name
	if w.Trace != nil {
		shares = w.share(sites, source)
		if name == "" {
			name = w.Trace.Name
		}
	} else if name == "" {
		name = "generated"
	}
	if w.Trace != nil && w.Split != SplitCopy {
		name = p.unique(name)
	}
	for i, site := range sites {
		s := Stream{Name: name, Site: site.Number, workload: w, source: source.Sub(site.Name)}
		if w.Trace == nil {
			s.count = s.source.Wholes("jobs", w.Jobs, 0)()
		} else if s.Records, s.count = shares[i], len(shares[i]); w.Split == SplitCopy {
			s.Name = p.unique(name + "@" + site.Name)
		}
		p.streams = append(p.streams, s)
	}
}

// unique keeps traces apart, whose job ids are only unique within each.
func (p *Plan) unique(name string) string {
	if p.names == nil {
		p.names = map[string]bool{"generated": true}
	}
	free := name
	for n := 2; p.names[free]; n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	p.names[free] = true
	return free
}

// Jobs returns the number of jobs planned. It is a float, as it can be absurd.
func (p *Plan) Jobs() (n float64) {
	for i := range p.streams {
		n += float64(p.streams[i].count)
	}
	return n
}

// Grid is what the making of jobs needs to know of the resources.
type Grid struct {
	// Capacity is the cores of all resources, each counted at its speed.
	Capacity float64
	// Dearest is the highest unit cost.
	Dearest market.Rate
}

// Build makes the planned jobs. A load above zero rescales their arrivals to offer that share of
// the grid's capacity.
func (p *Plan) Build(grid Grid, load float64) (*Set, error) {
	set := &Set{Jobs: make([]Job, int(p.Jobs())), Streams: p.streams}
	made := 0
	for i := range set.Streams {
		s := &set.Streams[i]
		s.Jobs = set.Jobs[made : made+s.count]
		if s.workload.Trace != nil {
			s.replay()
		} else {
			s.generate()
		}
		s.describe(market.JobID(made + 1))
		made += s.count
	}
	set.giveEqualBudgets(grid.Dearest)
	if load > 0 {
		if err := set.rescale(grid.Capacity, load); err != nil {
			return nil, err
		}
	}
	return set, set.check()
}

func (s *Stream) generate() {
	w := s.workload
	gap, runtime := s.source.Numbers("gap", w.Gap, 0), s.source.Numbers("runtime", w.Runtime, 0)
	estimate, cores := s.source.Numbers("estimate", w.Estimate, 0), s.source.Wholes("cores", w.Cores, 1)
	var now market.Time
	for i := range s.Jobs {
		j := &s.Jobs[i]
		now = now.Add(market.Seconds(gap()))
		j.Submitted, j.Runtime, j.Cores = now, market.Seconds(runtime()), cores()
		if j.Estimate = j.Runtime; w.Estimate != nil {
			j.Estimate = market.Seconds(estimate())
		}
	}
}

// describe adds what generated and replayed jobs have in common.
func (s *Stream) describe(first market.JobID) {
	w := s.workload
	types, patience := s.source.Labels("type", w.Types), s.source.Numbers("patience", w.Patience, 0)
	value, budget := s.source.Numbers("value", w.Value, 0), s.source.Numbers("budget", w.Budget, 0)
	for i := range s.Jobs {
		j := &s.Jobs[i]
		// A zero estimate would mean an unknown one, and zero patience an endless one.
		j.ID, j.Type, j.Estimate = first+market.JobID(i), types(), max(j.Estimate, time.Nanosecond)
		if w.Patience != nil {
			j.Patience = max(market.Seconds(patience()), time.Nanosecond)
		}
		if w.Value != nil {
			j.Bid = market.Rate(value())
			j.Value = j.Bid.For(j.CoreHours())
		} else if w.Budget != nil {
			j.setBudget(market.Credits(budget()))
		}
	}
}

func (j *Job) setBudget(budget market.Money) {
	j.Value = budget
	j.Bid = j.TruthfulBid()
}

// giveEqualBudgets lets every job without a stated worth afford every resource.
func (set *Set) giveEqualBudgets(dearest market.Rate) {
	if !slices.ContainsFunc(set.Streams, func(s Stream) bool { return !s.workload.Valued() }) {
		return
	}
	var most float64
	for i := range set.Jobs {
		most = max(most, set.Jobs[i].CoreHours())
	}
	budget := max(dearest.For(2*most), 100*market.Credit)
	for _, s := range set.Streams {
		for i := 0; !s.workload.Valued() && i < len(s.Jobs); i++ {
			s.Jobs[i].setBudget(budget)
		}
	}
}

// ErrNoSpan reports a load that cannot be reached by moving arrivals.
var ErrNoSpan = errors.New("the jobs all arrive at once or take no time, so no spacing of them gives this load")

func (set *Set) rescale(capacity, load float64) error {
	if len(set.Jobs) == 0 {
		return nil
	}
	first, last, work := market.Never, market.Time(0), 0.0
	for i := range set.Jobs {
		j := &set.Jobs[i]
		first, last = min(first, j.Submitted), max(last, j.Submitted)
		work += float64(j.Cores) * j.Used().Seconds()
	}
	factor := work / (capacity * last.Sub(first).Seconds()) / load
	if factor == 0 || math.IsNaN(factor) || math.IsInf(factor, 0) {
		return ErrNoSpan
	}
	for i := range set.Jobs {
		if j := &set.Jobs[i]; j.Submitted != market.Never {
			j.Submitted = market.Time(0).Add(market.Seconds(j.Submitted.Seconds() * factor))
		}
	}
	return nil
}

// Horizon bounds submit times, run times and estimates, so that sums of them fit the clock.
const Horizon = 100 * 365 * 24 * time.Hour

func (set *Set) check() error {
	for i := range set.Jobs {
		switch j := &set.Jobs[i]; {
		case j.Submitted > market.Time(Horizon):
			return errors.New("a job would arrive after more than 100 years")
		case j.Estimate > Horizon:
			return errors.New("a job would take more than 100 years")
		case j.Value == market.MaxMoney:
			return market.ErrOverflow
		}
	}
	return nil
}
