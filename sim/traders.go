package sim

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/internal/guard"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Strategies and funds are part of the market. Under a policy that pays the ask they would only be
// a handicap, so there every trader is truthful and nobody runs out of money.

func (r *run) bargains() bool { return r.policy.Payment == agents.AtMarketPrice }

// unbound returns those of the policies that would ignore something that the scenario says of its traders.
func (s *Scenario) unbound(policies []string) (names []string) {
	set := slices.ContainsFunc(s.Sites, func(site Site) bool { return site.Bidding != nil || site.Asking != nil }) ||
		slices.ContainsFunc(s.Workloads, func(w workload.Workload) bool { return w.Bidding != nil || w.Funds != nil })
	for _, name := range policies {
		if set && agents.Policies[name].Payment != agents.AtMarketPrice {
			names = append(names, name)
		}
	}
	return names
}

// deviationAt returns the way in which a site departs from the scenario in this run, if it does.
func (r *run) deviationAt(site int) Deviation {
	if r.arm.deviant != r.instance.sites[site].name {
		return Deviation{}
	}
	return r.arm.deviation
}

// firstStrategy returns the first that is set.
func firstStrategy(strategies ...market.Strategy) market.Strategy {
	for _, s := range strategies {
		if s != nil {
			return s
		}
	}
	return nil
}

// newPatrons returns how each stream's jobs bid and are paid for.
func (r *run) newPatrons() []agents.Patron {
	patrons := make([]agents.Patron, len(r.instance.jobs.Streams))
	for i, stream := range r.instance.jobs.Streams {
		p, w := &patrons[i], stream.Workload
		if p.Name = strconv.Itoa(i); !r.bargains() {
			continue
		}
		deviation := r.deviationAt(stream.Site.Number)
		if deviation.WaitOut {
			deviation.Bidding = market.Capped(r.instance.dearest)
		}
		if strategy := firstStrategy(deviation.Bidding, w.Bidding, r.instance.sites[stream.Site.Number].Bidding); strategy != nil {
			p.Trader = r.newTrader(strategy, market.Buyer, stream.Source.Sub("bidding"))
		}
		if f := w.Funds; f != nil {
			p.Funding = &agents.Funding{Initial: market.Credits(f.Initial), Allowance: market.Credits(f.Allowance), Period: f.Period}
		}
	}
	return patrons
}

// newSellers returns a trader for each of a site's resources, or nil where it asks its costs.
func (r *run) newSellers(number int) (traders []market.Trader) {
	site := &r.instance.sites[number]
	strategy := firstStrategy(r.deviationAt(number).Asking, site.Asking)
	for k := 0; strategy != nil && r.bargains() && k < len(site.Resources); k++ {
		traders = append(traders, r.newTrader(strategy, market.Seller, r.instance.source.Sub("asking", site.name, k)))
	}
	return traders
}

func (r *run) newTrader(strategy market.Strategy, side market.Side, source draw.Source) market.Trader {
	t := guard.Strategy("", strategy, r.world.Stop)(side, source.Rand())
	_, learns := t.(market.Learner)
	r.learners = r.learners || learns
	return t
}

func (r *run) PatronOf(job *market.Job) *agents.Patron { return &r.patrons[r.jobs[job.ID-1].Stream] }

// watchedSource notes whether anything has been drawn from it.
type watchedSource struct{ used bool }

func (s *watchedSource) Uint64() uint64 {
	s.used = true
	return rand.NewPCG(1, 1).Uint64()
}

// drawsAtRandom reports whether a policy's own choices, or its traders', depend on the seed.
func (s *Scenario) drawsAtRandom(policy agents.Policy) bool {
	var source watchedSource
	random := rand.New(&source)
	if policy = guard.Policy("", policy, guard.Ignore); policy.Selection != nil {
		policy.Selection(random)(make([]agents.Candidate, 2))
	}
	try := func(strategy market.Strategy, side market.Side) {
		if strategy != nil && policy.Payment == agents.AtMarketPrice {
			side.Quote(guard.Strategy("", strategy, guard.Ignore)(side, random), 1, 0)
		}
	}
	for _, site := range s.Sites {
		try(site.Bidding, market.Buyer)
		try(site.Asking, market.Seller)
	}
	for _, w := range s.Workloads {
		try(w.Bidding, market.Buyer)
	}
	return source.used || policy.Preference == agents.AtRandom
}

// homeOf returns the number of the site at which a job is submitted.
func (in *instance) homeOf(j *workload.Job) int { return in.jobs.Streams[j.Stream].Site.Number }
