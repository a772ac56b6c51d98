package sim

import "math"

// Metric is one figure of a comparison, for each policy.
type Metric struct {
	// Name is the figure's key, as in a summary where that has it, and Label its name for people.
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

type metric struct {
	name, label string
	share       bool
	// common marks a figure that is shown only where the policies served different jobs.
	common bool
	// rare marks one that is shown only where it is not always zero.
	rare bool
	of   func(*Observation) float64 // NaN where it does not apply
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

// ofServed returns a figure of the jobs that were served. With none it does not apply, as its 0 would look like the best.
func (o *Observation) ofServed(figure float64) float64 {
	if o.Jobs.Unserved() == o.Jobs.Submitted {
		return math.NaN()
	}
	return figure
}

var metrics = []metric{
	{name: "unserved_jobs", label: "Unserved jobs", of: func(o *Observation) float64 { return float64(o.Jobs.Unserved()) }},
	{name: "unserved_core_hours", label: "Unserved core-hours", of: func(o *Observation) float64 { return o.UnservedCoreHours }},
	{name: "rjc", label: "Jobs completed", share: true, of: func(o *Observation) float64 { return o.RJC }},
	{name: "wasted_core_hours", label: "Wasted core-hours", rare: true, of: func(o *Observation) float64 { return o.WastedCoreHours }},
	{name: "moves", label: "Jobs moved", rare: true, of: func(o *Observation) float64 { return float64(o.Moves) }},
	{name: "mean_wait", label: "Mean wait (s)", of: func(o *Observation) float64 { return o.ofServed(o.MeanWait) }},
	{name: "common_mean_wait", label: "  of common jobs", common: true, of: func(o *Observation) float64 { return o.Common.Wait / o.Common.Jobs }},
	{name: "wait_p90", label: "90% wait at most (s)", of: func(o *Observation) float64 { return o.ofServed(o.WaitP90) }},
	{name: "max_wait", label: "Longest wait (s)", of: func(o *Observation) float64 { return o.ofServed(o.MaxWait) }},
	{name: "mean_bounded_slowdown", label: "Bounded slowdown", of: func(o *Observation) float64 { return o.ofServed(o.MeanBoundedSlowdown) }},
	{name: "common_mean_bounded_slowdown", label: "  of common jobs", common: true, of: func(o *Observation) float64 { return o.Common.Slowdown / o.Common.Jobs }},
	{name: "value_weighted_slowdown", label: "  weighted by value", of: func(o *Observation) float64 { return o.ofServed(orNaN(o.ValueWeightedSlowdown)) }},
	{name: "fairness", label: "Fairness to sites", of: func(o *Observation) float64 { return o.Fairness }},
	{name: "processes_mean_turnaround", label: "Process time (s)", of: func(o *Observation) float64 {
		if o.Processes == nil || o.Processes.Completed == 0 {
			return math.NaN()
		}
		return o.Processes.MeanTurnaround
	}},
	{name: "deadlines_met", label: "Deadlines met", share: true, of: func(o *Observation) float64 { return orNaN(o.DeadlinesMet) }},
	{name: "makespan", label: "Makespan (s)", of: func(o *Observation) float64 { return o.ofServed(o.Makespan) }},
	{name: "utilisation", label: "Utilisation", share: true, of: func(o *Observation) float64 { return o.Utilisation }},
	{name: "welfare", label: "Welfare (credits)", of: func(o *Observation) float64 { return orNaN(o.Welfare) }},
	{name: "welfare_share", label: "  share of its bound", share: true, of: func(o *Observation) float64 {
		if orNaN(o.WelfareBound) == 0 {
			return math.NaN()
		}
		return orNaN(o.Welfare) / orNaN(o.WelfareBound)
	}},
	{name: "buyer_surplus", label: "  buyers' surplus", of: func(o *Observation) float64 { return orNaN(o.BuyerSurplus) }},
	{name: "seller_surplus", label: "  sellers' surplus", of: func(o *Observation) float64 {
		if o.Welfare == nil {
			return math.NaN() // prices then follow from made-up budgets
		}
		return o.SellerSurplus
	}},
	{name: "mean_price", label: "Price per core-hour", of: func(o *Observation) float64 { return o.ofServed(o.MeanPrice) }},
	{name: "best_offer_share", label: "Awards to best offer", share: true, of: func(o *Observation) float64 { return orNaN(o.BestOfferShare) }},
	{name: "wt", label: "Wt: to take-up (s)", of: func(o *Observation) float64 { return o.Wt }},
	{name: "et", label: "Et: to answer (s)", of: func(o *Observation) float64 { return o.Et }},
	{name: "messages", label: "Messages", of: func(o *Observation) float64 { return float64(o.Messages) }},
}
