package agents_test

// What spares a large grid from weighing every site must not change where any job runs.

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

// No two offers are equal. The links are so slow that stalls pile up while the coordinator waits for answers.
const variedGrid = `
load: 0.9
network: {star: {bandwidth: 1Gbit/s, latency: 400ms}}
sites:
  - name: s
    count: 30
    guests: 6
    resources:
      - {type: a, cores: "choice(4, 8)", speed: "uniform(1, 2)", cost: "uniform(0.1, 1)"}
      - {type: "choice(a, b)", cores: "choice(2, 16)", speed: "uniform(1, 2)", cost: "uniform(0.1, 1)"}
workloads:
  - {jobs: 25, users: 2, gap: exponential(1m), runtime: "uniform(10s, 2m)", cores: "choice(1, 2, 7)", value: "lognormal(1, 1)"}
  - {jobs: 10, gap: exponential(2m), runtime: "uniform(10s, 2m)", type: "choice(a, b)", input: exponential(100MB), value: 5}
`

func placements(t *testing.T, policy agents.Policy, seed uint64) (all []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "grid.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "seed: %d%s", seed, variedGrid), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := scenario.Load(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	agents.Policies["tried"], file.Policy = policy, "tried"
	defer delete(agents.Policies, "tried")
	result, err := sim.Run(t.Context(), file.Scenario, sim.Watch{})
	if err != nil {
		t.Fatal(err)
	}
	for j := range result.Jobs() {
		all = append(all, fmt.Sprint(j.ID, " at ", j.Site, " from ", j.Start, " for ", j.Price))
	}
	return all
}

func wantSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s: job %s, where the obvious way gives %s", what, got[i], want[i])
			return
		}
	}
}

func leastBy(compare func(a, b agents.Candidate) int) agents.Selector {
	return func(all []agents.Candidate) int { return slices.Index(all, slices.MinFunc(all, compare)) }
}

func TestPreferencesPickAsIfTheySawEverySeller(t *testing.T) {
	for name, obvious := range map[string]agents.Selection{
		"least-loaded": func(*rand.Rand) agents.Selector {
			return leastBy(func(a, b agents.Candidate) int { return cmp.Compare(a.Load, b.Load) })
		},
		"condor": func(*rand.Rand) agents.Selector {
			return leastBy(func(a, b agents.Candidate) int {
				return cmp.Or(a.Offer.Leftover-b.Offer.Leftover, cmp.Compare(b.Offer.Speed, a.Offer.Speed))
			})
		},
		"round-robin": func(*rand.Rand) agents.Selector {
			turn, lastTurn := 0, map[int]int{}
			next := leastBy(func(a, b agents.Candidate) int {
				return cmp.Or(lastTurn[a.Seller]-lastTurn[b.Seller], a.Seller-b.Seller)
			})
			return func(all []agents.Candidate) int {
				i := next(all)
				turn++
				lastTurn[all[i].Seller] = turn
				return i
			}
		},
	} {
		slow := agents.Policies[name]
		slow.Preference, slow.Selection = agents.Cheapest, obvious
		for seed := range uint64(4) {
			wantSame(t, name, placements(t, agents.Policies[name], seed), placements(t, slow, seed))
		}
	}
}

func TestSkippingOpenedStallsChangesNoTrade(t *testing.T) {
	defer func(usual int) { *agents.FewOpened = usual }(*agents.FewOpened)
	for _, name := range []string{"hybrid", "tender", "auction", "fifo", "backfill", "smallest-first", "least-loaded"} {
		for seed := range uint64(4) {
			*agents.FewOpened = math.MaxInt
			want := placements(t, agents.Policies[name], seed)
			*agents.FewOpened = 0
			wantSame(t, name, placements(t, agents.Policies[name], seed), want)
		}
	}
}
