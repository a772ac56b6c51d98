package draw

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/bulk"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Plan is a run's jobs, counted but not yet made, so that their number can be checked first.
type Plan struct {
	streams []Stream
	// names holds those that are taken, with true for a trace's.
	names map[string]bool
	// unvalued says that some workload leaves the worth of its jobs open.
	unvalued bool
	// sizes holds the arrivals of each workload.
	sizes []float64
}

// Add plans a workload at the given sites. Each workload of a run needs a source of its own.
func (p *Plan) Add(w *workload.Workload, sites []Site, source Source) {
	var shares [][]*workload.Record
	var origin market.Time
	name := w.Name
	if w.Trace != nil {
		shares, origin = share(w, sites, source)
		if name == "" {
			name = w.Trace.Name
		}
	} else if name == "" {
		name = "generated"
	}
	if w.Split != workload.SplitCopy {
		name = p.unique(name, w.Trace != nil)
	}
	p.sizes, p.unvalued = append(p.sizes, 0), p.unvalued || !Valued(w)
	for i, site := range sites {
		s := Stream{Name: name, Site: site, Workload: w, origin: origin, Source: source.Sub(site.Name)}
		if w.Trace == nil {
			s.arrivals = s.Source.Wholes("jobs", w.Jobs, 0)()
		} else if s.Records, s.arrivals = shares[i], len(shares[i]); w.Split == workload.SplitCopy {
			s.Name = p.unique(name+"@"+site.Name, true)
		}
		p.streams = append(p.streams, s)
		p.sizes[len(p.sizes)-1] += float64(s.arrivals)
	}
}

// unique gives a trace a name of its own, as its job ids are only unique within it. Generated workloads may share one.
func (p *Plan) unique(name string, isTrace bool) string {
	if p.names == nil {
		p.names = map[string]bool{"generated": false}
	}
	for free, n := name, 2; ; free, n = fmt.Sprintf("%s-%d", name, n), n+1 {
		if byTrace, taken := p.names[free]; !taken || !byTrace && !isTrace {
			p.names[free] = isTrace
			return free
		}
	}
}

// Jobs counts the planned jobs. Once they exceed `most` it may stop at any number above that.
func (p *Plan) Jobs(most float64) (total float64) {
	for i := range p.streams {
		total += p.streams[i].count(most - total)
	}
	return total
}

// Largest returns the number of the workload with the most arrivals.
func (p *Plan) Largest() int { return slices.Index(p.sizes, slices.Max(p.sizes)) }

func (s *Stream) count(most float64) (n float64) {
	tasks := s.taskCounts()
	if !Varies(s.Workload.TaskCount) || float64(s.arrivals) > most {
		return float64(s.arrivals) * float64(tasks())
	}
	for range s.arrivals {
		n += float64(tasks())
	}
	return n
}

// Grid is what the making of jobs needs to know of the resources.
type Grid struct {
	// Capacity is the cores of all resources, each counted at its speed.
	Capacity float64
	// Dearest is the highest unit cost.
	Dearest market.Rate
	// CountsMemory says that some resource states its memory. If none does, that of jobs is dropped.
	CountsMemory bool
}

// Build makes the planned jobs. A load above zero rescales their arrivals to offer that share of
// the grid's capacity.
func (p *Plan) Build(grid Grid, load float64) (*Set, error) {
	total := int(p.Jobs(math.Inf(1)))
	set := &Set{Jobs: bulk.Make[workload.Job](total, total), Streams: p.streams}
	made := 0
	for i := range set.Streams {
		s := &set.Streams[i]
		s.First, s.Count = made, int(s.count(math.Inf(1)))
		jobs := set.Jobs[made:][:s.Count]
		if s.Workload.Trace != nil {
			s.replay(jobs)
		} else {
			s.generate(jobs)
		}
		retries := *cmp.Or(s.Workload.Retries, new(workload.MaxRetries))
		for k := range jobs {
			made++
			jobs[k].Retries = retries
			if jobs[k].ID, jobs[k].Stream = market.JobID(made), int32(i); !grid.CountsMemory {
				jobs[k].Memory = 0
			}
		}
		set.HasProcesses = set.HasProcesses || HasProcesses(s.Workload)
	}
	if p.unvalued {
		set.giveEqualBudgets(grid.Dearest)
	}
	if load > 0 {
		if err := set.rescale(grid.Capacity, load); err != nil {
			return nil, err
		}
	}
	for _, s := range set.Streams {
		for i := s.First; s.Workload.Start > 0 && i < s.First+s.Count; i++ {
			set.Jobs[i].Submitted = set.Jobs[i].Submitted.Add(s.Workload.Start)
		}
	}
	return set, set.check()
}

// giveEqualBudgets lets every job without a stated worth afford every resource.
func (set *Set) giveEqualBudgets(dearest market.Rate) {
	var most float64
	for i := range set.Jobs {
		most = max(most, work(&set.Jobs[i]))
	}
	budget := max(dearest.For(2*most), 100*market.Credit)
	for i := range set.Jobs {
		if j := &set.Jobs[i]; j.Bid == unvalued {
			setBudget(j, budget)
		}
	}
}

// ErrNoSpan reports a load that cannot be reached by moving arrivals.
var ErrNoSpan = errors.New("the jobs all arrive at once or take no time, so no spacing of them gives this load")

// Offered returns the work of all jobs, and the time from the first arrival to the last.
func (set *Set) Offered() (coreHours float64, span time.Duration) {
	first, last := market.Never, market.Time(0)
	for i := range set.Jobs {
		j := &set.Jobs[i]
		first, last = min(first, j.Submitted), max(last, j.Submitted)
		coreHours += market.CoreHours(j.Cores, j.Used())
	}
	return coreHours, max(last.Sub(first), 0)
}

func (set *Set) rescale(capacity, load float64) error {
	if len(set.Jobs) == 0 {
		return nil
	}
	coreHours, span := set.Offered()
	factor := coreHours / (capacity * span.Hours()) / load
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

func (set *Set) check() error {
	for i := range set.Jobs {
		switch j := &set.Jobs[i]; {
		case j.Submitted > market.Time(workload.Horizon):
			return errors.New("a job would arrive after more than 100 years")
		case j.Estimate > workload.Horizon:
			return errors.New("a job would take more than 100 years")
		case j.Value == market.MaxMoney:
			return market.ErrOverflow
		}
	}
	return nil
}
