package sweep

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Runs returns how many of the shard's runs have finished, and how many it has.
func (s *Sweep) Runs() (finished, all int) {
	for trial := range s.journals.places {
		if s.shard.has(trial) {
			if all += len(s.plan.Policies); s.journals.has(trial) {
				finished += len(s.plan.Policies)
			}
		}
	}
	return finished, all
}

// Run carries out those of the shard's trials that have not finished. Progress, which may be nil,
// is in shares of those.
func (s *Sweep) Run(ctx context.Context, progress func(share float64)) error {
	if err := sim.Observe(ctx, s.plan.Policies, s.unfinished, progress); err != nil {
		return s.plan.files[0].Locate(err)
	}
	return s.journals.sync()
}

func (s *Sweep) unfinished(yield func(sim.Trial) bool) {
	first := 0
	for i, point := range s.plan.Points {
		for replication := range point.Comparison.Runs {
			trial := first + replication
			if !s.shard.has(trial) || s.journals.has(trial) {
				continue
			}
			keep := func(observed []sim.Observation) error { return s.keep(trial, observed) }
			if !yield(sim.Trial{Scenario: s.plan.files[i].Scenario, Replication: replication, Done: keep}) {
				return
			}
		}
		first += point.Comparison.Runs
	}
}

func (s *Sweep) keep(trial int, observed []sim.Observation) error {
	record, err := json.Marshal(observed)
	if err != nil {
		return err
	}
	return s.journals.add(trial, record)
}

// Results writes results.csv and sums it up. Every trial must have finished.
func (s *Sweep) Results(w io.Writer) (*report.Sweep, error) {
	summary := &report.Sweep{Scenario: s.plan.Points[0].Comparison.Scenario, Policies: s.plan.Policies, Keys: s.plan.keys()}
	rows, trial := report.NewRunWriter(w, summary.Keys), 0
	for _, point := range s.plan.Points {
		comparison := *point.Comparison
		var estimator sim.Estimator
		for range comparison.Runs {
			observed, err := s.observations(trial)
			if err != nil {
				return nil, err
			}
			for i := range observed {
				rows.Write(point.Values, &observed[i].Summary)
			}
			estimator.Add(observed)
			trial++
		}
		comparison.Metrics = estimator.Metrics(comparison.Random)
		summary.Points = append(summary.Points, report.SweepPoint{Values: point.Values, Comparison: &comparison})
	}
	return summary, rows.Flush()
}

func (s *Sweep) observations(trial int) ([]sim.Observation, error) {
	record, err := s.journals.read(trial)
	if err != nil {
		return nil, err
	}
	observed := make([]sim.Observation, 0, len(s.plan.Policies))
	if json.Unmarshal(record, &observed) != nil || len(observed) != len(s.plan.Policies) {
		return nil, fmt.Errorf("a journal in %s changed while it was in use; run the same command again", s.part(""))
	}
	return observed, nil
}
