package sim

import "github.com/gridmarket-go/gridmarket/market"

// Observed is what really happened to the jobs that a run replays. Each error is the run's figure less
// the real one, as a share of the real one, and is nil where that is zero.
type Observed struct {
	Makespan      float64  `json:"makespan"`
	MeanWait      float64  `json:"mean_wait"`
	MakespanError *float64 `json:"makespan_error"`
	MeanWaitError *float64 `json:"mean_wait_error"`
}

// observed returns nil unless the run has the real policy, and the real jobs at their real distances in time.
func (in *instance) observed(simulated *Summary) *Observed {
	if simulated.Policy != in.ObservedPolicy || in.Load > 0 || simulated.Jobs.Submitted == 0 {
		return nil
	}
	first, last, waits := market.Never, market.Time(0), 0.0
	for _, stream := range in.jobs.Streams {
		if stream.Workload.Trace == nil || stream.Workload.ResampleWeeks {
			return nil
		}
		for i, record := range stream.Records {
			if record.Waited == nil {
				return nil
			}
			if submitted := in.jobs.Jobs[stream.First+i].Submitted; in.measured(stream.First + i) {
				first, last = min(first, submitted), max(last, submitted.Add(*record.Waited).Add(record.Runtime))
				waits += record.Waited.Seconds()
			}
		}
	}
	o := &Observed{Makespan: last.Sub(first).Seconds(), MeanWait: ratio(waits, simulated.Jobs.Submitted)}
	o.MakespanError, o.MeanWaitError = relativeError(simulated.Makespan, o.Makespan), relativeError(simulated.MeanWait, o.MeanWait)
	return o
}

func relativeError(simulated, observed float64) *float64 {
	if observed == 0 {
		return nil
	}
	return new(simulated/observed - 1)
}
