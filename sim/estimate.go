package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridmarket-go/gridmarket/internal/floating"
)

// Estimator turns replications into a comparison's metrics, without keeping them. Its zero value
// is ready for use. The last digits depend on the order in which they are added.
type Estimator struct {
	policies      []string
	differentJobs bool
	// samples are by policy, then by metric.
	samples [][]struct{ values, differences sample }
}

// Add takes one replication: an observation for each policy, always in the same order.
func (e *Estimator) Add(observed []Observation) {
	e.differentJobs = e.differentJobs || !observed[0].SameJobs
	for p := range observed {
		if p == len(e.policies) {
			e.policies = append(e.policies, observed[p].Policy)
			e.samples = append(e.samples, make([]struct{ values, differences sample }, len(metrics)))
		}
		for i, m := range metrics {
			value := m.of(&observed[p])
			e.samples[p][i].values.add(value)
			e.samples[p][i].differences.add(beyondRounding(value, m.of(&observed[0])))
		}
	}
}

// beyondRounding returns a - b, or zero where summing in another order could explain it.
func beyondRounding(a, b float64) float64 {
	if math.Abs(a-b) <= 1e-9*min(math.Abs(a), math.Abs(b)) {
		return 0
	}
	return a - b
}

// Metrics compares each policy with the first. `random` says whether anything depended on the seed.
func (e *Estimator) Metrics(random bool) []Metric {
	var compared []Metric
	for i, m := range metrics {
		if m.common && !e.differentJobs {
			continue
		}
		row := Metric{Name: m.name, Label: m.label, Share: m.share}
		for p, policy := range e.policies {
			estimate := Estimate{Policy: policy}
			if mean := e.samples[p][i].values.mean(); !math.IsNaN(mean) {
				estimate.Mean = &mean
			}
			if p > 0 {
				estimate.Difference = e.samples[p][i].differences.difference(random)
			}
			row.Estimates = append(row.Estimates, estimate)
		}
		if !m.rare || slices.ContainsFunc(row.Estimates, func(e Estimate) bool { return *e.Mean != 0 }) {
			compared = append(compared, row)
		}
	}
	return compared
}

// sample keeps a mean and, by Welford's method, the sum of the squared deviations from it.
type sample struct{ n, sum, squares float64 }

func (s *sample) add(x float64) {
	if s.n > 0 {
		off := x - s.mean()
		s.squares += off * off * s.n / (s.n + 1)
	}
	s.n, s.sum = s.n+1, s.sum+x
}

func (s *sample) mean() float64 { return s.sum / s.n }

// difference takes the sample for paired differences, and uses Student's t. It returns nil if one is missing.
func (s *sample) difference(random bool) *Difference {
	mean := s.mean()
	switch {
	case math.IsNaN(mean):
		return nil
	case s.n == 1:
		return &Difference{Mean: mean, Clear: !random && mean != 0}
	}
	margin := floating.Coarse(distuv.StudentsT{Sigma: 1, Nu: s.n - 1}.Quantile(0.975)) * math.Sqrt(s.squares/(s.n-1)/s.n)
	return &Difference{Mean: mean, Margin: &margin, Clear: math.Abs(mean) > margin}
}

func pairedDifference(differences []float64, random bool) *Difference {
	var s sample
	for _, d := range differences {
		s.add(d)
	}
	return s.difference(random)
}
