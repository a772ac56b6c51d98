// Package papers runs the experiments of the four papers that gridmarket implements, and holds each
// of their claims against the result. A claim's test is fixed here, and its verdict follows from the run.
package papers

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Verdict is a plain word on a claim.
type Verdict string

// The verdicts.
const (
	Holds      Verdict = "holds"
	Fails      Verdict = "doesn't hold"
	Untestable Verdict = "can't be tested"
)

// Claim is something that a paper says, beside what we measure.
type Claim struct {
	Claim     string  `json:"claim"`
	Published string  `json:"published"`
	Ours      string  `json:"ours"`
	Verdict   Verdict `json:"verdict"`
}

// Paper is one paper's claims.
type Paper struct {
	Name   string  `json:"name"`
	Title  string  `json:"title"`
	Claims []Claim `json:"claims"`
	// Notes say how it was run, and why figures differ.
	Notes []string `json:"notes"`
}

var papers = []struct {
	name, title string
	test        func(*lab) ([]Claim, []string)
}{
	{"aguilar-sumoza", "Aguilar and Sumoza, A Multiagent Grid Metascheduler", aguilarSumoza},
	{"magate", "Huang and others, the MaGate simulator", magate},
	{"ungurean", "Ungurean, job scheduling with dynamic management of resources", ungurean},
	{"alkayal-essa", "Alkayal and Essa, a decentralised job scheduler for desktop grids", alkayalEssa},
}

// Names lists the papers.
func Names() (names []string) {
	for _, p := range papers {
		names = append(names, p.name)
	}
	return names
}

// Reproduce runs the experiments of the paper with one of the [Names].
func Reproduce(ctx context.Context, name string) (*Paper, error) {
	p, l := papers[slices.Index(Names(), name)], &lab{ctx: ctx}
	claims, notes := p.test(l)
	return &Paper{p.name, p.title, claims, notes}, l.err
}

// lab runs experiments, and keeps the first error.
type lab struct {
	ctx context.Context
	err error
}

// figures gives the estimates of a comparison by metric and policy. After an error all are NaN.
type figures struct{ *sim.Comparison }

func (l *lab) compare(name string, policies []string, sets ...string) figures {
	var settings []scenario.Setting
	for _, set := range sets {
		setting, err := scenario.ParseSetting(set)
		l.err, settings = cmp.Or(l.err, err), append(settings, setting)
	}
	file, err := scenario.Load(name, settings)
	if l.err = cmp.Or(l.err, err); l.err != nil {
		return figures{}
	}
	c, err := sim.Compare(l.ctx, file.Scenario, sim.Experiment{Policies: policies})
	l.err = err
	return figures{c}
}

func (f figures) estimate(metric string, policy int) sim.Estimate {
	if f.Comparison == nil {
		return sim.Estimate{Mean: new(math.NaN()), Difference: &sim.Difference{}}
	}
	return f.Metrics[slices.IndexFunc(f.Metrics, func(m sim.Metric) bool { return m.Name == metric })].Estimates[policy]
}

func (f figures) mean(metric string, policy int) float64 { return *f.estimate(metric, policy).Mean }

func verdict(holds bool) Verdict {
	if holds {
		return Holds
	}
	return Fails
}

func within(a, b, share float64) bool { return math.Abs(a-b) <= share*max(a, b) }

func against(a, b float64) string { return fmt.Sprintf("%s against %s s", rounded(a), rounded(b)) }

func rounded(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
