package sim_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

// oneItem sells one core-hour, 6,000 times, to buyers whose values are uniform between 0 and 1.
const oneItem = `
policy: auction
sites: [{name: buyer, count: 2}, {name: seller, resources: [{cores: 1}]}]
workloads: [{at: buyer, jobs: 6000, gap: 2h, runtime: 1h, patience: 1s, value: "uniform(0, 1)"}]
`

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if t.Logf("%s: %.4f, in theory %.4f", what, got, want); math.Abs(got-want) > within {
		t.Fail()
	}
}

func TestEveryAuctionRaisesTheSameExpectedPrice(t *testing.T) {
	for _, n := range []float64{2, 5, 10} {
		equilibrium := fmt.Sprintf("workloads.0.bidding=shade(%v)", 1/n)
		for name, sets := range map[string][]string{
			"second price": {},
			"first price":  {"market.pricing=first-price", equilibrium},
			"English":      {"market.auction=english"},
			"Dutch":        {"market.auction=dutch", equilibrium},
		} {
			t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
				if t.Parallel(); len(sets) > 0 && n > 2 {
					skipIfShort(t)
				}
				s := run(t, parse(t, oneItem, append(sets, fmt.Sprint("sites.0.count=", n))...)).Summary
				near(t, "price", s.MeanPrice, (n-1)/(n+1), 0.015)
				near(t, "the winner's value", *s.Welfare/6000, n/(n+1), 0.01)
			})
		}
	}
}

func TestReservePriceRaisesRevenue(t *testing.T) {
	s := run(t, parse(t, oneItem, "sites.1.resources.0.cost=0.5")).Summary
	near(t, "revenue", s.Sites[2].Earned/6000, 5.0/12, 0.01)
}

func TestEnglishAuctionIsSecondPriceToWithinAStep(t *testing.T) {
	const several = "sites.1.resources.0.cores=3"
	sealed := jobsOf(run(t, parse(t, oneItem, several, "sites.0.count=6", "workloads.0.jobs=300")))
	english := jobsOf(run(t, parse(t, oneItem, several, "sites.0.count=6", "workloads.0.jobs=300", "market.auction=english")))
	for i := range sealed {
		if sealed[i].Ran != english[i].Ran || math.Abs((sealed[i].Price-english[i].Price).Credits()) > 0.02 {
			t.Fatalf("job %d: sealed %+v, English %+v", i+1, sealed[i], english[i])
		}
	}
}

type askRule func(market.Rate) market.Rate

func (r askRule) Quote(cost market.Rate, _ float64) market.Rate { return r(cost) }

func TestTendersCostTheSameUnderEitherRule(t *testing.T) {
	for _, n := range []float64{2, 5, 10} {
		for _, pricing := range []string{"second-price", "first-price"} {
			s := parse(t, `{runs: 3000, sites: [{name: s, resources: [{cores: 1, cost: "uniform(0, 1)"}]}], workloads: [{at: s-1, jobs: 1, gap: 0s, runtime: 1h, value: 1}]}`,
				fmt.Sprint("sites.0.count=", n), "market.pricing="+pricing)
			if pricing == "first-price" {
				s.Sites[0].Asking = func(market.Side, *rand.Rand) market.Trader {
					return askRule(func(c market.Rate) market.Rate { return c + (1-c)/market.Rate(n) })
				}
			}
			c, err := sim.Compare(t.Context(), s, sim.Experiment{Policies: []string{"tender"}})
			if err != nil {
				t.Fatal(err)
			}
			price := 0.0
			for _, summaries := range c.Summaries {
				price += summaries[0].MeanPrice / 3000
			}
			near(t, fmt.Sprint(pricing, " with ", n, " sellers"), price, 2/(n+1), 0.012)
		}
	}
}

// smith is a market of six buyers and six sellers of one unit a day, as in Vernon Smith's experiments.
// Four units are worth trading, and supply meets demand at any price between 1.9 and 2.1.
func smith(t *testing.T, strategy string, seed int) *sim.Result {
	t.Helper()
	yaml := "market: {pricing: first-price}\nsites:\n"
	workloads := "workloads:\n"
	for i, value := range []float64{4.5, 3.7, 2.9, 2.1, 1.7, 1.2} {
		cost := []float64{1, 1.3, 1.6, 1.9, 2.3, 2.8}[i]
		yaml += fmt.Sprintf("  - {name: s%d, asking: %s, resources: [{cores: 1, cost: %v}]}\n", i, strategy, cost)
		workloads += fmt.Sprintf("  - {at: s%d, jobs: 40, gap: 1d, runtime: 23h, patience: 50m, value: %v, bidding: %s}\n", i, value, strategy)
	}
	return run(t, parse(t, yaml+workloads, fmt.Sprint("seed=", seed)))
}

func TestZIPConvergesOnTheEquilibriumPrice(t *testing.T) {
	// error is Smith's alpha: the root mean square distance of prices from the equilibrium, as a share of it.
	errorOver := func(strategy string, firstDay, lastDay float64) float64 {
		var squares, trades float64
		for seed := range 10 {
			for j := range smith(t, strategy, seed).Jobs() {
				if day := j.Submitted.Seconds() / 86400; j.Ran && day >= firstDay && day <= lastDay {
					squares, trades = squares+math.Pow(j.Price.Credits()/23-2, 2), trades+1
				}
			}
		}
		return math.Sqrt(squares/trades) / 2
	}
	early, late, random := errorOver("zip", 1, 2), errorOver("zip", 31, 40), errorOver("zi-c", 31, 40)
	if t.Logf("ZIP starts %.1f%% from the equilibrium and ends %.1f%% from it; ZI-C stays %.1f%% away", 100*early, 100*late, 100*random); late > 0.1 || late > early/3 || late > random/3 {
		t.Fail()
	}
}

func TestZeroIntelligenceTradersReachMostOfTheSurplus(t *testing.T) {
	const best = (4.5 + 3.7 + 2.9 + 2.1 - 1 - 1.3 - 1.6 - 1.9) * 23 * 40
	near(t, "efficiency", *smith(t, "zi-c", 1).Summary.Welfare/best, 0.97, 0.03)
}
