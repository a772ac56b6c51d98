package sim

import (
	"context"
	"iter"

	"github.com/gridmarket-go/gridmarket/market"
)

// Observation is one run's figures, some of which depend on the runs beside it. It has no Sites.
type Observation struct {
	Summary
	// SameJobs says that every policy started the same jobs.
	SameJobs bool       `json:"same_jobs"`
	Common   CommonJobs `json:"common"`
}

// CommonJobs holds sums over the jobs that every policy started.
type CommonJobs struct {
	Jobs     float64 `json:"jobs"`
	Wait     float64 `json:"wait"`
	Slowdown float64 `json:"slowdown"`
}

// Trial is one replication of a scenario, which must be valid.
type Trial struct {
	Scenario *Scenario
	// Replication counts from 0, and is added to the scenario's seed.
	Replication int
	// Done gets an observation for each policy. Calls do not overlap, and may come in any order.
	Done func([]Observation) error
}

// Observe runs trials under each of the policies, on all cores, and keeps nothing of them. It is for
// experiments too large for [Compare]; an [Estimator] sums them up. The trials are gone through
// twice, and those of one scenario should come together. The progress function may be nil.
func Observe(ctx context.Context, policies []string, trials iter.Seq[Trial], progress func(share float64)) error {
	if err := CheckPolicies(policies); err != nil {
		return &ScenarioError{"policies", err}
	}
	c := crew{arms: armsOf(policies), progress: progress}
	for range trials {
		c.total++
	}
	return c.run(ctx, func(yield func(*replication) bool) {
		for t := range trials {
			if !yield(&replication{scenario: t.Scenario, number: t.Replication, done: func(results []*Result) error { return t.Done(observe(results)) }}) {
				return
			}
		}
	})
}

func observe(results []*Result) []Observation {
	observed := make([]Observation, len(results))
	jobs, same := results[0].jobs, true
	for i := range jobs {
		started := 0
		for _, r := range results {
			if rec := &r.records[i]; rec.ran() && rec.outcome != market.Lost {
				started++
			}
		}
		if !results[0].instance.measured(i) || started == 0 {
			continue
		}
		if started < len(results) {
			same = false
			continue
		}
		for p, r := range results {
			c := &observed[p].Common
			c.Jobs++
			c.Wait += r.records[i].start.Sub(r.jobs[i].Submitted).Seconds()
			c.Slowdown += r.records[i].boundedSlowdown(r.jobs[i].Submitted)
		}
	}
	for p, r := range results {
		observed[p].Summary, observed[p].SameJobs = r.Summary, same
		observed[p].Sites = nil
	}
	return observed
}
