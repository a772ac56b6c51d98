package sim

import (
	"iter"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Result is what happened in one run.
type Result struct {
	Summary Summary

	instance *instance
	// jobs are the instance's or, where it has processes, a copy with this run's submit times.
	jobs    []workload.Job
	records []record // one for each job
	spans   []span
	reasons []string
	wasted  []waste // by site
	links   []network.Load
}

// record holds no pointers, so that the garbage collector need not read a million of them.
type record struct {
	start, finish market.Time
	// fetched is when the job's input had arrived.
	fetched            market.Time
	handling           market.Handling
	price, cost        market.Money
	firstSpan          int
	spans              int32
	machine            int32
	reason             int32
	outcome            market.Outcome
	mechanism          market.Mechanism
	moves              uint8
	running, bestOffer bool
}

func (rec *record) ran() bool { return rec.mechanism != 0 }

func (r *Result) spansOf(rec *record) []span { return r.spans[rec.firstSpan:][:rec.spans] }

// slowdownFloor is the run time below which a job's slowdown counts as that of a job this long.
const slowdownFloor = 10 * time.Second

func (rec *record) boundedSlowdown(submitted market.Time) float64 {
	return max(1, float64(rec.finish-submitted)/float64(max(rec.finish.Sub(rec.start), slowdownFloor)))
}

// JobResult is what became of one job.
type JobResult struct {
	*workload.Job
	Workload string
	// TraceID is the job's id in its trace. It is empty for a generated job.
	TraceID string
	// Origin is the site that submitted it.
	Origin  string
	Outcome market.Outcome
	// Reason says why it was rejected, if it was.
	Reason string
	// Buyer is the place of its Origin in [Result.Sites].
	Buyer int
	// Answered is when its request was granted, or given up.
	Answered market.Time
	// Measured says that it counts in the summary, as it came after the warm-up.
	Measured bool

	// Ran says whether the job started. The rest is set only if it did.
	Ran           bool
	Site          string
	Mechanism     market.Mechanism
	Start, Finish market.Time
	// Seller is the place of its Site in [Result.Sites].
	Seller int
	// Fetching and Returning are the parts of that time spent moving its input and its output.
	Fetching, Returning time.Duration
	Price, Cost         market.Money
	// Allocated lists its cores, which are numbered across the whole grid.
	Allocated []CoreRange
}

// CoreRange is the cores from First to Last, both included.
type CoreRange struct{ First, Last int }

// Jobs yields every job, workload by workload and site by site. The caller may keep them.
func (r *Result) Jobs() iter.Seq[*JobResult] {
	return func(yield func(*JobResult) bool) {
		for _, stream := range r.instance.jobs.Streams {
			for i := range stream.Count {
				j := &JobResult{Job: &r.jobs[stream.First+i], Workload: stream.Name, Origin: stream.Site.Name, Buyer: stream.Site.Number}
				if stream.Records != nil {
					j.TraceID = stream.Records[i].ID
				}
				if r.fill(j); !yield(j) {
					return
				}
			}
		}
	}
}

func (r *Result) fill(j *JobResult) {
	rec := &r.records[j.ID-1]
	j.Outcome, j.Reason, j.Ran, j.Mechanism = rec.outcome, r.reasons[rec.reason], rec.ran(), rec.mechanism
	j.Start, j.Finish, j.Price, j.Cost = rec.start, rec.finish, rec.price, rec.cost
	j.Answered, j.Measured = rec.handling.Answered, r.instance.measured(int(j.ID-1))
	if rec.ran() {
		m := &r.instance.machines[rec.machine]
		j.Site, j.Seller = r.instance.sites[m.site].name, m.site
		j.Fetching, j.Returning = rec.fetched.Sub(rec.start), max(rec.finish.Sub(rec.fetched)-m.Duration(j.Used()), 0)
		j.Allocated = make([]CoreRange, 0, rec.spans)
		for _, s := range r.spansOf(rec) {
			j.Allocated = append(j.Allocated, CoreRange{m.firstCore + int(s.from), m.firstCore + int(s.to) - 1})
		}
	}
}
