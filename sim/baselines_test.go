package sim_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/sim"
)

// placements lists each job as "site@start".
func placements(r *sim.Result) (all []string) {
	for j := range r.Jobs() {
		all = append(all, fmt.Sprintf("%s@%v", j.Site, j.Start.Seconds()))
	}
	return all
}

func TestPlacements(t *testing.T) {
	const grid = `
sites:
  - {name: a, resources: [{cores: 1, cost: 1}]}
  - {name: b, resources: [{cores: 4, cost: 2}]}
  - {name: c, resources: [{type: x, cores: 2, cost: 3}]}
workloads:
  - {at: a, jobs: 5, gap: 1s, runtime: 100s, value: 9}
  - {at: a, jobs: 1, gap: 6s, runtime: 100s, value: 9, type: x}
`
	for policy, want := range map[string][]string{
		"backfill":     {"a@1", "b@2", "b@3", "b@4", "b@5", "c@6"},
		"round-robin":  {"a@1", "b@2", "c@3", "a@101", "b@5", "c@6"},
		"least-loaded": {"a@1", "b@2", "c@3", "b@4", "b@5", "c@6"},
		"fork":         {"a@1", "a@101", "a@201", "a@301", "a@401", "c@6"},
		"local":        {"a@1", "a@101", "a@201", "a@301", "a@401", "@0"},
		// One cycle, best fit first. The last job finds its only resource taken, and gets the claim of the first there to end.
		"condor": {"a@20", "c@20", "c@20", "b@20", "b@20", "c@120"},
	} {
		r := run(t, parse(t, grid, "policy="+policy))
		if got := placements(r); !slices.Equal(got, want) || r.Summary.SellerSurplus != 0 {
			t.Errorf("%s: got %v, want %v; sellers gain %v", policy, got, want, r.Summary.SellerSurplus)
		}
	}
}

func TestRandomSpreadsJobsEvenlyAndCountsAsRandom(t *testing.T) {
	s := parse(t, `{policy: random, runs: 2, sites: [{name: s, count: 4, resources: [{cores: 1}]}], workloads: [{jobs: 1000, gap: 1s, runtime: 1s}]}`)
	for _, site := range run(t, s).Summary.Sites {
		if site.Ran < 900 || site.Ran > 1100 {
			t.Errorf("%s ran %d of 4000 jobs", site.Name, site.Ran)
		}
	}
	if c, err := sim.Compare(t.Context(), s, sim.Experiment{Policies: []string{"fifo", "random"}}); err != nil || c.Runs != 2 {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestCondorReusesAClaimUntilItIsOld(t *testing.T) {
	r := run(t, parse(t, `{policy: condor, sites: [{name: a, resources: [{cores: 1}]}], workloads: [{jobs: 5, gap: 0s, runtime: 410s}]}`))
	// The fourth would start 1,230 s into the claim, so it waits for the cycle at 20 s + 21 minutes.
	if got, want := placements(r), []string{"a@20", "a@430", "a@840", "a@1280", "a@1690"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCondorSharesFairlyBetweenUsers(t *testing.T) {
	r := run(t, parse(t, `
policy: condor
sites: [{name: early, resources: [{cores: 20}]}, {name: late}]
workloads:
  - {at: early, jobs: 8000, gap: 0s, runtime: 1h}
  - {at: late, jobs: 8000, gap: 1s, runtime: 1h}
`))
	started := map[string]float64{}
	for j := range r.Jobs() {
		if j.Start.Seconds() < 10*86400 {
			started[j.Origin]++
		}
	}
	if math.Abs(started["late"]/started["early"]-1) > 0.05 {
		t.Errorf("in ten days they started %v", started)
	}
}

func TestForkKeepsGuestsFromStarvingAHomeJob(t *testing.T) {
	r := run(t, parse(t, `
policy: fork
sites: [{name: a, resources: [{cores: 4}]}, {name: b}]
workloads:
  - {at: a, jobs: 1, gap: 10m, runtime: 1m, cores: 4}
  - {at: b, jobs: 1000, gap: 20s, runtime: 1m}
`))
	if wide := jobsOf(r)[0]; wide.Start.Sub(wide.Submitted).Seconds() > 60 {
		t.Errorf("it waited %v", wide.Start.Sub(wide.Submitted))
	}
}
