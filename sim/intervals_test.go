package sim_test

import (
	"testing"

	"github.com/gridmarket-go/gridmarket/sim"
)

func TestAPolicyDiffersFromItselfOneTimeInTwenty(t *testing.T) {
	skipIfShort(t)
	const comparisons, runs = 400, 8
	s := parse(t, `
sites: [{name: a, resources: [{cores: 2}]}]
workloads: [{jobs: 10, gap: exponential(40s), runtime: "uniform(1m, 3m)", value: "uniform(1, 2)"}]`)
	observed := make([]sim.Observation, comparisons*runs*2)
	err := sim.Observe(t.Context(), []string{"hybrid"}, func(yield func(sim.Trial) bool) {
		for i := range observed {
			if !yield(sim.Trial{Scenario: s, Replication: i, Done: func(o []sim.Observation) error { observed[i] = o[0]; return nil }}) {
				return
			}
		}
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	claims := map[string]int{}
	for range comparisons {
		var e sim.Estimator
		for range runs {
			e.Add(observed[:2]) // two seeds, in the place of two policies
			observed = observed[2:]
		}
		for _, m := range e.Metrics(true) {
			if d := m.Estimates[1].Difference; d != nil && d.Clear {
				claims[m.Name]++
			}
		}
	}
	// The count is binomial, with a mean of 20 and a deviation of 4.4.
	for _, name := range []string{"mean_wait", "mean_bounded_slowdown", "makespan", "utilisation", "welfare"} {
		t.Logf("%s: %d of %d", name, claims[name], comparisons)
		if claims[name] < 8 || claims[name] > 32 {
			t.Errorf("%s is not near 5%%", name)
		}
	}
}
