package sim_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

const busyGrid = `
runs: 2
sites: [{name: s, count: 2, resources: [{cores: 2, cost: 0.1}]}]
workloads: [{jobs: 20, gap: exponential(10s), runtime: 5m, value: 2}]`

func negative(market.Rate, float64) market.Rate { return -1 }

type slowPupil struct{ seen map[bool]int }

func newSlowPupil(market.Side, *rand.Rand) market.Trader { return slowPupil{} }

func (slowPupil) Quote(limit market.Rate, _ float64) market.Rate { return limit }
func (p slowPupil) Learn(_ market.News, active bool)             { p.seen[active]++ }

func TestAFaultyPartIsNamed(t *testing.T) {
	defer delete(agents.Policies, "mine")
	var s *sim.Scenario
	var p agents.Policy
	for want, spoil := range map[string]func(){
		`strategy sim_test.negative quoted -1`:                             func() { s.Sites[0].Asking = market.Quoting(negative) },
		`strategy sim_test.newSlowPupil had a panic at faulty_test.go:\d+`: func() { s.Sites[0].Bidding = newSlowPupil },
		`strategy .* panic .*: unmade`: func() {
			s.Workloads[0].Bidding = func(market.Side, *rand.Rand) market.Trader { panic("unmade") }
		},
		`pricing .* set a price of NaN`: func() {
			s.Rules.Pricing = func(_, _ market.Rate) market.Rate { return market.Rate(math.NaN()) }
		},
		`policy mine needs a Route`:           func() { p.Route = nil },
		`policy mine needs one of the named`:  func() { p.Preference = 9 },
		`policy mine needs an Interval`:       func() { p.Matchmaking = &agents.Matchmaking{} },
		`Order of policy mine .* NaN`:         func() { p.Order = func(*market.Job, market.Rate) float64 { return math.NaN() } },
		`Negotiation of policy mine .* 9`:     func() { p.Negotiation = agents.Always(9) },
		`Selection of policy mine .* made no`: func() { p.Selection = func(*rand.Rand) agents.Selector { return nil } },
		`Negotiation of policy mine .* both`: func() {
			p.Negotiation = func(c agents.Conditions) market.Mechanism {
				return market.ByQueue - market.Mechanism(min(c.Sellers, 1))
			}
		},
		`Selection of policy mine .* candidate 7`: func() {
			p.Negotiation = agents.Always(market.ByDispatch)
			p.Selection = func(*rand.Rand) agents.Selector { return func([]agents.Candidate) int { return 7 } }
		},
		`Route of policy mine .* not among`: func() {
			p.Route = func(*market.Job, agents.Contacts, int) *protocols.Agent { return &protocols.Agent{} }
		},
		`Route of policy mine .* before asking`: func() { p.Negotiation = nil },
		`Route of policy mine .* rejections`: func() {
			s.Workloads[0].Cores = workload.Constant(99)
			p.Route = func(_ *market.Job, c agents.Contacts, _ int) *protocols.Agent { return c.Home }
		},
	} {
		s, p = parse(t, busyGrid), agents.Policies["hybrid"]
		spoil()
		s.Policy, agents.Policies["mine"] = "mine", p
		_, ran := sim.Run(t.Context(), s, sim.Watch{})
		_, compared := sim.Compare(t.Context(), s, sim.Experiment{Policies: []string{"fifo", "mine"}})
		for _, err := range []error{ran, compared} {
			if !errors.Is(err, market.ErrFaultyPart) || !regexp.MustCompile(want).MatchString(err.Error()) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestBadSettingsAreErrInvalid(t *testing.T) {
	s := parse(t, busyGrid)
	_, unknown := sim.Compare(t.Context(), s, sim.Experiment{Policies: []string{"fofi"}})
	s.Workloads[0].Cores = workload.Choice{}
	_, none := sim.Run(t.Context(), nil, sim.Watch{})
	observed := sim.Observe(t.Context(), nil, nil, nil)
	for _, err := range []error{unknown, none, observed, s.Validate(), sim.NewScenario().Validate(), new(sim.Scenario).Validate()} {
		if !errors.Is(err, sim.ErrInvalid) {
			t.Errorf("got %v", err)
		}
	}
}

func TestARunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, ran := sim.Run(ctx, parse(t, busyGrid), sim.Watch{})
	_, compared := sim.Compare(ctx, parse(t, busyGrid), sim.Experiment{Policies: []string{"fifo"}})
	if !errors.Is(ran, context.Canceled) || !errors.Is(compared, context.Canceled) {
		t.Errorf("got %v and %v", ran, compared)
	}
}

func TestAPanicInAComparisonIsErrPanic(t *testing.T) {
	_, err := sim.Compare(t.Context(), parse(t, busyGrid), sim.Experiment{Policies: []string{"fifo"}, First: func(*sim.Result) error { panic("mine") }})
	if !errors.Is(err, market.ErrPanic) {
		t.Errorf("got %v", err)
	}
}
