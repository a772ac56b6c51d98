package sim_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/market"
)

func TestMoneyIsConservedAndEveryTradeSuitsBothSides(t *testing.T) {
	path := write(t, "mixed.yaml", mixed)
	rapid.Check(t, func(r *rapid.T) {
		pick := func(key string, values ...string) string { return key + "=" + rapid.SampledFrom(values).Draw(r, key) }
		result := run(t, load(t, path, "workloads.0.jobs=25", "workloads.1.jobs=10", "market.step=0.1", "market.period=5m",
			fmt.Sprint("seed=", rapid.Uint32().Draw(r, "seed")), pick("load", "0.3", "1", "4"),
			pick("policy", "hybrid", "tender", "auction"), pick("market.pricing", "first-price", "second-price"),
			pick("market.auction", "sealed", "english", "dutch"), pick("workloads.0.funds", "", "5"), pick("workloads.1.allowance", "", "1/h"),
			pick("sites.0.bidding", "truthful", "shade(0.4)", "zi-c", "zip"), pick("sites.0.asking", "truthful", "markup(0.4)", "zi-c", "zip", "utilisation")))
		checkSchedule(t, result) // nobody pays more than the value, or gets less than the cost
		for j := range result.Jobs() {
			if j.Ran && j.Price > j.Bid.For(market.CoreHours(j.Cores, j.Used()))+1 {
				r.Fatalf("job %d paid above its bid", j.ID)
			}
		}
		s := result.Summary
		var balance, surplus float64
		for _, site := range s.Sites {
			balance, surplus = balance+site.Earned-site.Spent, surplus+*site.Surplus
		}
		if math.Abs(balance)+math.Abs(surplus-*s.Welfare)+math.Abs(*s.BuyerSurplus+s.SellerSurplus-*s.Welfare) > 1e-6 || *s.Welfare > *s.WelfareBound {
			r.Fatalf("%+v", s)
		}
	})
}

func TestFundsLimitSpending(t *testing.T) {
	const yaml = `{sites: [{name: a, resources: [{cores: 9, cost: 2}]}], workloads: [{jobs: 4, gap: 0s, runtime: 1h, value: 3, funds: 5}]}`
	ends := func(sets ...string) (all []string) {
		for j := range run(t, parse(t, yaml, sets...)).Jobs() {
			all = append(all, fmt.Sprint(j.Start.Seconds()/3600, " ", j.Price, " ", j.Reason))
		}
		return all
	}
	broke := "0 0 its user's funds do not cover any ask"
	for name, c := range map[string]struct{ got, want []string }{
		"no allowance":          {ends(), []string{"0 2 ", "0 2 ", broke, broke}},
		"an allowance":          {ends("workloads.0.allowance=1/day"), []string{"0 2 ", "0 2 ", "24 2 ", "72 2 "}},
		"a baseline ignores it": {ends("policy=fifo"), []string{"0 2 ", "0 2 ", "0 2 ", "0 2 "}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %q", name, c.got)
		}
	}
}

func TestSellerBearsOnlyTheCongestionThatABuyerCannotPayFor(t *testing.T) {
	// Each job's data would take an hour alone. The two share a link, so each holds its core for three hours, not two.
	const yaml = `
network: {star: {bandwidth: 1MB/s, latency: 0s}, message_size: 0}
sites: [{name: home}, {name: host, count: 2, resources: [{cores: 1, cost: 1}]}]
workloads:
  - {at: home, jobs: 1, gap: 0s, runtime: 1h, input: 3600MB, budget: 9}
  - {at: home, jobs: 1, gap: 0s, runtime: 1h, input: 3600MB, budget: 9}
`
	for set, want := range map[string]float64{"budget=9": 3, "budget=2.5": 2.5, "funds=2.25": 2.25} {
		r := run(t, parse(t, yaml, "policy=auction", "workloads.1."+set))
		checkSchedule(t, r)
		if j := jobsOf(r)[1]; j.Cost != 3*market.Credit || j.Price != market.Credits(want) {
			t.Errorf("with %s it paid %v of a cost of %v", set, j.Price, j.Cost)
		}
	}
}

func TestJobPricedOutByAMarkUpIsRejectedAtTheEnd(t *testing.T) {
	r := run(t, parse(t, `{sites: [{name: a, asking: markup(100%), resources: [{cores: 1, cost: 2}]}], workloads: [{jobs: 1, gap: 0s, runtime: 1h, value: 3}]}`))
	if j := jobsOf(r)[0]; j.Outcome != market.Rejected || j.Reason != "its bid is below every suitable resource's ask" {
		t.Errorf("%+v", j)
	}
}

func TestSellerWhoPricesByUtilisationAsksMoreAsItFills(t *testing.T) {
	r := run(t, parse(t, `{sites: [{name: a, asking: utilisation(2), resources: [{cores: 4, cost: 1}]}], workloads: [{jobs: 4, gap: 1s, runtime: 1h, value: 2.2}]}`))
	var prices []float64
	for j := range r.Jobs() {
		prices = append(prices, j.Price.Credits())
	}
	// The last cannot afford the fourth core at 2.5, so it waits for the ask to fall.
	if !slices.Equal(prices, []float64{1, 1.5, 2, 2}) || r.Summary.MaxWait != 3597 {
		t.Errorf("paid %v, and waited up to %v s", prices, r.Summary.MaxWait)
	}
}

func TestJobThatItsUserCannotAffordBlocksNoOther(t *testing.T) {
	trace := swf(t, "0 36000 1 36000", "1 60 1 60")
	jobs := jobsOf(run(t, load(t, trace, "sites.0.resources.0.cost=1", "workloads.0.value=2", "workloads.0.funds=5")))
	if jobs[0].Outcome != market.Rejected || jobs[0].Reason != "its user's funds do not cover any ask" || jobs[1].Start.Seconds() != 1 {
		t.Errorf("%+v", jobs)
	}
}
