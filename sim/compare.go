package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Experiment says what [Compare] compares.
type Experiment struct {
	// Policies are compared with the first of them.
	Policies []string
	// Progress is told what further share of the whole has been done. Calls do not overlap.
	Progress func(share float64)
	// First is given the whole result of each policy's first replication. Calls do not overlap.
	First func(*Result) error
}

// Comparison is the figures of several policies on the same random jobs.
type Comparison struct {
	Scenario string   `json:"scenario"`
	Policies []string `json:"policies"`
	// Runs is the number of replications. It is 1 whatever was asked for if nothing is Random.
	Runs   int  `json:"runs"`
	Random bool `json:"random"`
	// Valued is false where jobs got equal budgets for want of values, or have BareBids.
	Valued   bool `json:"valued"`
	BareBids bool `json:"bare_bids,omitempty"`
	// Unbound lists the policies that ignore the funds or strategies which the scenario sets.
	Unbound []string `json:"unbound,omitempty"`
	Metrics []Metric `json:"metrics"`
	// Summaries holds each replication's summaries, in the order of Policies, without their sites.
	Summaries [][]Summary `json:"summaries,omitempty"`
}

// Mean returns a policy's mean of a figure, such as "mean_wait" or "welfare". The name is that of one of
// the Metrics or of [Summary.Figures]. The mean is NaN if there is no such figure, or it does not apply.
func (c *Comparison) Mean(figure, policy string) float64 {
	p := slices.Index(c.Policies, policy)
	if p < 0 {
		return math.NaN()
	}
	if m := slices.IndexFunc(c.Metrics, func(m Metric) bool { return m.Name == figure }); m >= 0 {
		return orNaN(c.Metrics[m].Estimates[p].Mean)
	}
	var values sample
	for _, summaries := range c.Summaries {
		for name, value := range summaries[p].Figures() {
			if name == figure {
				values.add(orNaN(value))
			}
		}
	}
	return values.mean()
}

// Compare runs the scenario's replications under each policy, on all cores.
func Compare(ctx context.Context, s *Scenario, e Experiment) (*Comparison, error) {
	if err := CheckPolicies(e.Policies); err != nil {
		return nil, &ScenarioError{"policies", err}
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	r := replicator{scenario: s, arms: armsOf(e.Policies), progress: e.Progress}
	c := NewComparison(s, e.Policies)
	observed := make([][]Observation, c.Runs)
	c.Summaries = make([][]Summary, c.Runs)
	r.done = func(replication int, results []*Result) error {
		observed[replication] = observe(results)
		for i, result := range results {
			c.Summaries[replication] = append(c.Summaries[replication], observed[replication][i].Summary)
			if replication == 0 && e.First != nil {
				if err := e.First(result); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	var estimator Estimator
	for _, replication := range observed {
		estimator.Add(replication)
	}
	c.Metrics = estimator.Metrics(c.Random)
	return c, nil
}

// NewComparison returns what is known of a comparison before it runs: all but its figures.
func NewComparison(s *Scenario, policies []string) *Comparison {
	c := &Comparison{Scenario: s.Name, Policies: policies, Valued: s.valued(), BareBids: s.hasBareBids(), Unbound: s.unbound(policies)}
	c.Runs, c.Random = (&replicator{scenario: s, arms: armsOf(policies)}).replications()
	return c
}

func armsOf(policies []string) (arms []arm) {
	for _, policy := range policies {
		arms = append(arms, arm{policy: policy})
	}
	return arms
}

// CheckPolicies returns an error unless the names are of different policies, and at least one.
func CheckPolicies(names []string) error {
	if len(names) == 0 {
		return errors.New("name at least one policy")
	}
	for i, name := range names {
		if err := checkPolicy(name); err != nil {
			return err
		}
		if slices.Index(names, name) != i {
			return fmt.Errorf("policy %q is named twice", name)
		}
	}
	return nil
}
