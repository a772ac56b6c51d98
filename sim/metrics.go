package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridmarket-go/gridmarket/market"
)

// Metric is one figure of a comparison, for each policy.
type Metric struct {
	// Name is the figure's key in a summary, and Label its name for people.
	Name  string `json:"name"`
	Label string `json:"label"`
	// Share says that the figure is a fraction, best shown as a percentage.
	Share bool `json:"-"`
	// Estimates are in the order of the policies.
	Estimates []Estimate `json:"estimates"`
}

// Estimate is one policy's mean over the replications.
type Estimate struct {
	Policy string `json:"policy"`
	// Mean is nil where the figure does not apply.
	Mean *float64 `json:"mean"`
	// Difference is from the first policy, which itself has none.
	Difference *Difference `json:"difference,omitempty"`
}

// Difference is a policy's figure less that of the first policy, replication by replication.
type Difference struct {
	Mean float64 `json:"mean"`
	// Margin is half the width of the paired 95% interval. It is nil with a single run.
	Margin *float64 `json:"margin"`
	// Clear says that chance does not explain the difference: the interval excludes zero,
	// or nothing in the scenario is random.
	Clear bool `json:"clear"`
}

// observation is one run's figures, some of which depend on the runs beside it.
type observation struct {
	Summary
	// sameJobs says that every policy started the same jobs. common is over those that all of them started.
	sameJobs bool
	common   struct{ jobs, wait, slowdown float64 }
}

func observe(results []*Result) []observation {
	observed := make([]observation, len(results))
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
			c := &observed[p].common
			c.jobs++
			c.wait += r.records[i].start.Sub(r.jobs[i].Submitted).Seconds()
			c.slowdown += r.records[i].boundedSlowdown(r.jobs[i].Submitted)
		}
	}
	for p, r := range results {
		observed[p].Summary, observed[p].sameJobs = r.Summary, same
		observed[p].Sites = nil
	}
	return observed
}

type metric struct {
	name, label string
	share       bool
	// common marks a figure that is shown only where the policies served different jobs.
	common bool
	// rare marks one that is shown only where it is not always zero.
	rare bool
	of   func(*observation) float64 // NaN where it does not apply
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

var metrics = []metric{
	{name: "unserved_jobs", label: "Unserved jobs", of: func(o *observation) float64 { return float64(o.Jobs.Unserved()) }},
	{name: "unserved_core_hours", label: "Unserved core-hours", of: func(o *observation) float64 { return o.UnservedCoreHours }},
	{name: "rjc", label: "Jobs completed", share: true, of: func(o *observation) float64 { return o.RJC }},
	{name: "wasted_core_hours", label: "Wasted core-hours", rare: true, of: func(o *observation) float64 { return o.WastedCoreHours }},
	{name: "moves", label: "Jobs moved", rare: true, of: func(o *observation) float64 { return float64(o.Moves) }},
	{name: "mean_wait", label: "Mean wait (s)", of: func(o *observation) float64 { return o.MeanWait }},
	{name: "common_mean_wait", label: "  of common jobs", common: true, of: func(o *observation) float64 { return ratio(o.common.wait, o.common.jobs) }},
	{name: "wait_p90", label: "90% wait at most (s)", of: func(o *observation) float64 { return o.WaitP90 }},
	{name: "max_wait", label: "Longest wait (s)", of: func(o *observation) float64 { return o.MaxWait }},
	{name: "mean_bounded_slowdown", label: "Bounded slowdown", of: func(o *observation) float64 { return o.MeanBoundedSlowdown }},
	{name: "common_mean_bounded_slowdown", label: "  of common jobs", common: true, of: func(o *observation) float64 { return ratio(o.common.slowdown, o.common.jobs) }},
	{name: "value_weighted_slowdown", label: "  weighted by value", of: func(o *observation) float64 { return orNaN(o.ValueWeightedSlowdown) }},
	{name: "fairness", label: "Fairness to sites", of: func(o *observation) float64 { return o.Fairness }},
	{name: "processes_mean_turnaround", label: "Process time (s)", of: func(o *observation) float64 {
		if o.Processes == nil {
			return math.NaN()
		}
		return o.Processes.MeanTurnaround
	}},
	{name: "deadlines_met", label: "Deadlines met", share: true, of: func(o *observation) float64 { return orNaN(o.DeadlinesMet) }},
	{name: "makespan", label: "Makespan (s)", of: func(o *observation) float64 { return o.Makespan }},
	{name: "utilisation", label: "Utilisation", share: true, of: func(o *observation) float64 { return o.Utilisation }},
	{name: "welfare", label: "Welfare (credits)", of: func(o *observation) float64 { return orNaN(o.Welfare) }},
	{name: "welfare_share", label: "  share of its bound", share: true, of: func(o *observation) float64 {
		if orNaN(o.WelfareBound) == 0 {
			return math.NaN()
		}
		return orNaN(o.Welfare) / orNaN(o.WelfareBound)
	}},
	{name: "buyer_surplus", label: "  buyers' surplus", of: func(o *observation) float64 { return orNaN(o.BuyerSurplus) }},
	{name: "seller_surplus", label: "  sellers' surplus", of: func(o *observation) float64 {
		if o.Welfare == nil {
			return math.NaN() // prices then follow from made-up budgets
		}
		return o.SellerSurplus
	}},
	{name: "mean_price", label: "Price per core-hour", of: func(o *observation) float64 { return o.MeanPrice }},
	{name: "best_offer_share", label: "Awards to best offer", share: true, of: func(o *observation) float64 { return orNaN(o.BestOfferShare) }},
	{name: "wt", label: "Wt: to take-up (s)", of: func(o *observation) float64 { return o.Wt }},
	{name: "et", label: "Et: to answer (s)", of: func(o *observation) float64 { return o.Et }},
	{name: "messages", label: "Messages", of: func(o *observation) float64 { return float64(o.Messages) }},
}

// compareMetrics takes the observations by replication, then by policy.
func compareMetrics(observed [][]observation, random bool) []Metric {
	sameJobs := !slices.ContainsFunc(observed, func(o []observation) bool { return !o[0].sameJobs })
	var compared []Metric
	for _, m := range metrics {
		if m.common && sameJobs {
			continue
		}
		row := Metric{Name: m.name, Label: m.label, Share: m.share}
		for p := range observed[0] {
			values, differences := make([]float64, len(observed)), make([]float64, len(observed))
			for i, o := range observed {
				values[i] = m.of(&o[p])
				differences[i] = values[i] - m.of(&o[0])
			}
			e := Estimate{Policy: observed[0][p].Policy}
			if mean := stat.Mean(values, nil); !math.IsNaN(mean) {
				e.Mean = &mean
			}
			if p > 0 {
				e.Difference = pairedDifference(differences, random)
			}
			row.Estimates = append(row.Estimates, e)
		}
		if !m.rare || slices.ContainsFunc(row.Estimates, func(e Estimate) bool { return *e.Mean != 0 }) {
			compared = append(compared, row)
		}
	}
	return compared
}

// pairedDifference uses Student's t. It returns nil if a difference is missing.
func pairedDifference(differences []float64, random bool) *Difference {
	mean, deviation := stat.MeanStdDev(differences, nil)
	n := float64(len(differences))
	switch {
	case math.IsNaN(mean):
		return nil
	case n == 1:
		return &Difference{Mean: mean, Clear: !random && mean != 0}
	}
	margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)
	return &Difference{Mean: mean, Margin: &margin, Clear: math.Abs(mean) > margin}
}
