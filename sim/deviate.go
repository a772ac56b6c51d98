package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/market"
)

// Deviation is a way for one site to game the market. What it leaves unset stays as in the scenario.
type Deviation struct {
	Name            string
	Bidding, Asking market.Strategy
	// WaitOut bids no more than the dearest resource costs, and so relies on the rule for jobs that
	// have waited too long.
	WaitOut bool
	// Withheld is the share of its cores that the site hides, to make supply look short.
	Withheld float64
}

// Deviations are those that are worth trying on any scenario.
func Deviations() (all []Deviation) {
	for _, percent := range []float64{10, 25, 50} {
		all = append(all, Deviation{Name: fmt.Sprintf("shade bids by %v%%", percent), Bidding: market.Margin(percent / 100)})
	}
	for _, percent := range []float64{10, 50, 200} {
		all = append(all, Deviation{Name: fmt.Sprintf("mark up asks by %v%%", percent), Asking: market.Margin(percent / 100)})
	}
	all = append(all, Deviation{Name: "wait out max_wait", WaitOut: true})
	for _, percent := range []float64{25, 50} {
		all = append(all, Deviation{Name: fmt.Sprintf("withhold %v%% of cores", percent), Withheld: percent / 100})
	}
	return all
}

// Temptation is what one site could gain by deviating. A site's surplus is the value of its completed
// jobs less what it paid, plus what it earned less its costs.
type Temptation struct {
	Scenario string `json:"scenario"`
	Policy   string `json:"policy"`
	Site     string `json:"site"`
	Runs     int    `json:"runs"`
	Random   bool   `json:"random"`
	// SiteSurplus and OthersSurplus are the means when the site keeps to the scenario.
	SiteSurplus   float64  `json:"site_surplus"`
	OthersSurplus float64  `json:"others_surplus"`
	Deviations    []Effect `json:"deviations"`
}

// Effect is how one deviation changes the site's surplus, that of all others together, their sum,
// and the share of contracts that are made by auction.
type Effect struct {
	Name         string      `json:"name"`
	Site         *Difference `json:"site"`
	Others       *Difference `json:"others"`
	Welfare      *Difference `json:"welfare"`
	AuctionShare *Difference `json:"auction_share"`
}

// Deviate runs the scenario as it is, and again with one site following each of the deviations.
// The progress function, which may be nil, is told what further share of the whole has been done.
func Deviate(ctx context.Context, s *Scenario, site string, deviations []Deviation, progress func(share float64)) (*Temptation, error) {
	number, err := s.deviant(site)
	if err != nil {
		return nil, err
	}
	r := replicator{scenario: s, arms: []arm{{policy: s.Policy}}, progress: progress}
	for _, d := range deviations {
		r.arms = append(r.arms, arm{s.Policy, site, d})
	}
	t := &Temptation{Scenario: s.Name, Policy: s.Policy, Site: site}
	t.Runs, t.Random = r.replications()
	type outcome struct{ site, welfare, auctions float64 }
	outcomes := make([][]outcome, t.Runs)
	r.done = func(replication int, results []*Result) error {
		for _, result := range results {
			s := &result.Summary
			outcomes[replication] = append(outcomes[replication], outcome{*s.Sites[number].Surplus, *s.Welfare, ratio(float64(s.Auctions), s.Auctions+s.Tenders)})
		}
		return nil
	}
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	for _, o := range outcomes {
		t.SiteSurplus += o[0].site / float64(t.Runs)
		t.OthersSurplus += (o[0].welfare - o[0].site) / float64(t.Runs)
	}
	for i, d := range deviations {
		change := func(in func(outcome) float64) *Difference {
			differences := make([]float64, t.Runs)
			for k, o := range outcomes {
				differences[k] = in(o[i+1]) - in(o[0])
			}
			return pairedDifference(differences, t.Random)
		}
		t.Deviations = append(t.Deviations, Effect{
			Name: d.Name, Site: change(func(o outcome) float64 { return o.site }), Others: change(func(o outcome) float64 { return o.welfare - o.site }),
			Welfare: change(func(o outcome) float64 { return o.welfare }), AuctionShare: change(func(o outcome) float64 { return o.auctions }),
		})
	}
	return t, nil
}

// ErrUnknownSite reports a name that is no site's.
var ErrUnknownSite = errors.New("unknown site")

// deviant returns the number of the named site, if deviating can mean anything in this scenario.
func (s *Scenario) deviant(name string) (int, error) {
	if err := s.Validate(); err != nil {
		return 0, err
	}
	var names []string
	for _, site := range s.layout().sites {
		names = append(names, site.name)
	}
	switch {
	case !slices.Contains(names, name):
		return 0, fmt.Errorf("%w %q; %s", ErrUnknownSite, name, suggest.Hint(name, names))
	case agents.Policies[s.Policy].Payment != agents.AtMarketPrice:
		return 0, &ScenarioError{"policy", fmt.Errorf("%s has no bidding to deviate from; use hybrid, tender or auction", s.Policy)}
	case !s.valued():
		return 0, &ScenarioError{"workloads", errors.New("gains mean nothing unless every workload has a value or a budget")}
	}
	return slices.Index(names, name), nil
}
