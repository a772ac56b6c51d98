package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim"
)

const twoGroups = `
network: {star: {bandwidth: 1Gbit/s, latency: 10ms}}
coordinators: {count: 2}
sites:
  - {name: a, resources: [{type: x, cores: 2}]}
  - {name: b, resources: [{type: y, cores: 2}]}
workloads: [{at: a, jobs: 4, gap: 1m, runtime: 1h}]
`

// listen runs a scenario, and passes on each message.
func listen(t *testing.T, s *sim.Scenario, hear func(protocols.Message)) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Watch{Message: func(_ market.Time, m protocols.Message) error { hear(m); return nil }})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func sitesOf(r *sim.Result) (sites string) {
	for j := range r.Jobs() {
		sites += j.Site
	}
	return sites
}

func TestLoadedCoordinatorHandsJobsToAPeerWhoseAdvertsItNeverReads(t *testing.T) {
	r := listen(t, parse(t, twoGroups), func(m protocols.Message) {
		if _, ok := m.(*protocols.Advert); ok && m.Head().Sender.Name[len("manager@"):] != m.Head().Receiver.Name[len("coordinator@"):] {
			t.Errorf("%s read an advert of %s", m.Head().Receiver.Name, m.Head().Sender.Name)
		}
	})
	if sitesOf(r) != "aabb" || r.Summary.Moves != 2 || r.Summary.MaxWait > 11 {
		t.Errorf("ran at %s after %d moves, waiting up to %v s", sitesOf(r), r.Summary.Moves, r.Summary.MaxWait)
	}
	// With three jobs for two cores the load is 150%, and with four 200%.
	if r := run(t, parse(t, twoGroups, "balancing.threshold=160%")); r.Summary.Moves != 1 {
		t.Errorf("under a higher threshold, %d jobs moved", r.Summary.Moves)
	}
}

func TestCoordinatorBuysFromAnothersManager(t *testing.T) {
	var buyers []string
	r := listen(t, parse(t, twoGroups, "workloads.0.type=y", "policy=backfill"), func(m protocols.Message) {
		if _, ok := m.(*protocols.Started); ok {
			buyers = append(buyers, m.Head().Receiver.Name)
		}
	})
	checkSchedule(t, r)
	// Once the seller is full, the jobs wait with its own coordinator.
	if sitesOf(r) != "bbbb" || !slices.Equal(buyers, []string{"coordinator@a", "coordinator@a", "coordinator@b", "coordinator@b"}) {
		t.Errorf("ran at %s, bought by %v", sitesOf(r), buyers)
	}
	if jobs := run(t, parse(t, twoGroups, "workloads.0.type=z")).Summary.Jobs; jobs.Rejected != 4 {
		t.Errorf("a type that nobody has: %+v", jobs)
	}
}

func TestGridGoesOnWhenACoordinatorIsGoneForGood(t *testing.T) {
	r := run(t, parse(t, twoGroups, "workloads.0.type=x", "failures=[{coordinator: a, at: 200s}]"))
	if s := r.Summary; sitesOf(r) != "aaaa" || s.Jobs.Completed != 4 || s.LostAttempts != 0 || s.MaxWait > 3600 {
		t.Errorf("%+v", s)
	}
}

func TestCrashWastesWorkThatNobodyPaysFor(t *testing.T) {
	const yaml = `
sites: [{name: home}, {name: a, resources: [{cores: 2, cost: 1}]}]
workloads: [{at: home, jobs: 1, gap: 0s, runtime: 1h, cores: 2, value: 5}]
failures: [{crash: a, at: 30m, for: 10m}]
`
	r := run(t, parse(t, yaml))
	j, s := jobsOf(r)[0], r.Summary
	if j.Start.Seconds() != 2400 || j.Price != 2*market.Credit || s.WastedCoreHours != 1 || s.LostAttempts != 1 || *s.Welfare != 10-2-1 || s.SellerSurplus != -1 {
		t.Errorf("%+v\n%+v", j, s)
	}
	for set, reason := range map[string]string{"workloads.0.retries=0": "its lease ran out", "failures.0.for=": "no resource is on offer", "failures.0={crash: home, at: 30m}": "stranded by a failure that did not end"} {
		if j := jobsOf(run(t, parse(t, yaml, set)))[0]; j.Outcome == market.Completed || j.Price != 0 || j.Reason != reason {
			t.Errorf("%s: %+v", set, j)
		}
	}
}

func TestShortCrashOfABrokerDisturbsNoRunningJob(t *testing.T) {
	s := run(t, parse(t, `
sites: [{name: a, resources: [{cores: 2, cost: 1}]}, {name: home}]
workloads: [{at: home, jobs: 2, gap: 10m, runtime: 30m, value: 5, funds: 6}]
failures: [{crash: home, at: 2390s, for: 1m}]
`)).Summary
	if s.Jobs.Completed != 2 || s.LostAttempts != 0 || s.Sites[0].Earned != 1 {
		t.Errorf("%+v", s)
	}
}

func TestMessagesGoAroundALinkThatIsDown(t *testing.T) {
	const triangle = `
network:
  message_size: 0
  links:
    - {from: a, to: b, bandwidth: 1Gbit/s, latency: 10ms}
    - {from: a, to: c, bandwidth: 1Gbit/s, latency: 1s}
    - {from: c, to: b, bandwidth: 1Gbit/s, latency: 1s}
sites: [{name: a}, {name: b, resources: [{cores: 1}]}]
workloads: [{at: a, jobs: 3, gap: 10m, runtime: 1m}]
failures: [{link: [b, a], at: 15m, for: 10m}]
`
	if got := placements(run(t, parse(t, triangle))); !slices.Equal(got, []string{"b@600.01", "b@1202", "b@1800.01"}) {
		t.Errorf("got %v", got)
	}
}

func TestFourCoordinatorsCarryFourTimesTheLoadOfOne(t *testing.T) {
	const saturated = `
network: {star: {bandwidth: 1Gbit/s, latency: 10ms}}
coordinators: {processing: 10ms}
search: {limit: 4}
sites: [{name: s, count: 32, resources: [{cores: 512, cost: "uniform(1, 2)"}]}]
workloads: [{jobs: 500, gap: exponential(100ms), runtime: 1s, value: 10}]
`
	rate := func(count string) float64 {
		s := run(t, parse(t, saturated, "coordinators.count="+count)).Summary
		return float64(s.Jobs.Completed) / s.Makespan
	}
	one, four := rate("1"), rate("4")
	if t.Logf("of 320 jobs a second, one places %.1f and four %.1f: %.2f times as many", one, four, four/one); four < 3.5*one {
		t.Fail()
	}
}

func TestMaGateCompletesMoreJobsTheLongerItSearches(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	var rjc []float64
	for _, set := range []string{"policy=local", "search.wait=100ms", "search.discovery=neighbours", "search.wait=250ms", "search.wait=1s"} {
		rjc = append(rjc, run(t, load(t, "magate", set, "workloads.0.jobs=30")).Summary.RJC)
	}
	if t.Log(rjc); rjc[0] < 0.3 || rjc[0] > 0.37 || rjc[1] != rjc[0] || min(rjc[2], rjc[3]) < 0.8 || max(rjc[2], rjc[3]) > 0.97 || rjc[4] < 0.99 {
		t.Fail()
	}
}

func TestGuestLimitAndAttempts(t *testing.T) {
	const yaml = `
policy: magate
balancing: {period: 1m}
sites: [{name: home}, {name: host, guests: 2, resources: [{cores: 9}]}]
workloads: [{at: home, jobs: 3, gap: 1s, runtime: 100s}]
`
	for _, discovery := range []string{"directory", "neighbours", "flooding"} {
		for attempts, completed := range map[int]int{2: 2, 3: 3} {
			if jobs := run(t, parse(t, yaml, "search.discovery="+discovery, fmt.Sprint("search.attempts=", attempts))).Summary.Jobs; jobs.Completed != completed {
				t.Errorf("%s with %d attempts: %+v", discovery, attempts, jobs)
			}
		}
	}
}

func TestFloodStopsAtItsHopLimitAndPassesEachNodeOnce(t *testing.T) {
	const yaml = `
policy: magate
network: {star: {bandwidth: 1Gbit/s, latency: 1ms}}
search: {discovery: flooding}
sites: [{name: s, count: 200, resources: [{cores: 1}]}]
workloads: [{at: s-1, jobs: 1, gap: 1s, runtime: 1s, type: rare}]
`
	for hops, reached := range map[int][2]int{1: {3, 12}, 2: {13, 100}, 20: {199, 199}} {
		heard, passed := map[string]bool{}, map[[2]string]int{}
		listen(t, parse(t, yaml, fmt.Sprint("search.hops=", hops)), func(m protocols.Message) {
			if q, ok := m.(*protocols.Query); ok {
				link := [2]string{q.Sender.Name, q.Receiver.Name}
				if heard[link[1]], passed[link] = true, passed[link]+1; passed[link] > 1 {
					t.Errorf("the query went twice over %v", link)
				}
			}
		})
		if len(heard) < reached[0] || len(heard) > reached[1] {
			t.Errorf("%d hops reached %d nodes", hops, len(heard))
		}
	}
}

func TestOverlaysHealAfterChurn(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"static", "gnutella", "newscast", "blatant"} {
		s := run(t, load(t, "magate", "search.overlay="+name, "workloads.0.jobs=2", "workloads.0.start=4h",
			"failures=[{crash: all, mtbf: 3h, for: 10m, until: 3h}, {leave: [gate-1, gate-2], at: 0s, for: 1h}]")).Summary
		if o := s.Overlay; o.Nodes != 100 || o.Components != 1 || o.Diameter > 8 || o.UpkeepMessages == 0 || s.RJC < 0.99 {
			t.Errorf("%s: %+v, with RJC %v", name, o, s.RJC)
		}
	}
}

func TestMigrationShortensTheMakespan(t *testing.T) {
	skipIfShort(t)
	for _, name := range []string{"ungurean", "ungurean-6"} {
		for _, set := range []string{"balancing.peers=all", "balancing.peers=1", "coordinators.count=3"} {
			c, err := sim.Compare(t.Context(), load(t, name, set, "runs=8"), sim.Experiment{Policies: []string{"migrate", "round-robin"}})
			if err != nil {
				t.Fatal(err)
			}
			m := c.Metrics[slices.IndexFunc(c.Metrics, func(m sim.Metric) bool { return m.Name == "makespan" })]
			if d := m.Estimates[1].Difference; !d.Clear || d.Mean < 0 {
				t.Errorf("%s with %s: round robin takes %v s longer", name, set, d.Mean)
			}
		}
	}
}

func TestJobsDoNotBounce(t *testing.T) {
	left := map[string]bool{}
	listen(t, load(t, "ungurean-6", "coordinators.count=2", "workloads.0.estimate=1h"), func(m protocols.Message) {
		if r, ok := m.(*protocols.Referral); ok {
			if left[fmt.Sprint(r.Job, r.Sender.Name)] = true; left[fmt.Sprint(r.Job, r.To.Name)] {
				t.Errorf("job %d was sent back to %s", r.Job, r.To.Name)
			}
		}
	})
	if len(left) < 20 {
		t.Errorf("only %d jobs moved", len(left))
	}
}

func TestJobStaysWhereItsDataWouldCostMoreThanTheWait(t *testing.T) {
	const yaml = `
policy: migrate
network: {star: {bandwidth: 1MB/s, latency: 1ms}}
sites: [{name: a, resources: [{cores: 1}]}, {name: b, resources: [{cores: 1}]}]
workloads:
  - {at: a, jobs: 1, gap: 1s, runtime: 1h}
  - {at: a, jobs: 1, gap: 2s, runtime: 1m}
  - {at: a, jobs: 1, gap: 3s, runtime: 1m}
`
	for input, want := range map[string]string{"1GB": "abb", "4GB": "aba"} {
		if got := sitesOf(run(t, parse(t, yaml, "workloads.2.input="+input))); got != want {
			t.Errorf("with %s the jobs ran at %s", input, got)
		}
	}
}

func TestJobWaitsForAPeersAskToFall(t *testing.T) {
	for _, discovery := range []string{"directory", "flooding", "neighbours"} {
		s := run(t, parse(t, twoGroups, "search.discovery="+discovery, "workloads.0.type=y", "workloads.0.value=1.1",
			"sites.1.resources.0.cost=1", "sites.1.asking=utilisation")).Summary
		if s.Jobs.Completed != 4 || s.Auctions != 4 || s.Makespan > 4*3600+60 {
			t.Errorf("%s: %+v", discovery, s)
		}
	}
}

func TestBusyCoordinatorDoesNotCollapseUnderLeases(t *testing.T) {
	s := run(t, parse(t, twoGroups, "coordinators={processing: 1s}", "workloads.0={at: b, jobs: 300, gap: 0s, runtime: 1s}", "failures=[{crash: b, at: 0s, for: 1s}]")).Summary
	if s.Jobs.Completed != 300 || s.LostAttempts != 0 {
		t.Errorf("%+v", s)
	}
}

func TestHopelessJobIsRejectedAtOnceDespiteFailures(t *testing.T) {
	r := run(t, parse(t, twoGroups, "workloads.0.cores=3", "workloads.0.allowance=1/day", "failures=[{crash: b, at: 0s, for: 1s}]"))
	if j := jobsOf(r)[0]; r.Summary.Et > 1 || j.Reason != "no suitable resource has 3 cores" {
		t.Errorf("after %v s: %+v", r.Summary.Et, j)
	}
}

func TestNeighboursKnowAllOfEachOthersResources(t *testing.T) {
	const grid = `
search: {discovery: neighbours}
coordinators: {count: 2}
sites:
  - {name: a, resources: [{type: w, cores: 4}, {type: x, cores: 4}]}
  - {name: b, resources: [{type: w, cores: 4}]}
  - {name: c, resources: [{type: w, cores: 4}]}
  - {name: d, resources: [{type: y, cores: 4}, {type: z, cores: 4}]}
workloads: [{jobs: 5, gap: 1h, runtime: 1m, type: 'choice(x, y, z)'}]`
	for _, settings := range [][]string{nil, {"network.star.bandwidth=1Gbit/s", "network.star.latency=100ms", "coordinators.processing=1s"}} {
		if jobs := run(t, parse(t, grid, settings...)).Summary.Jobs; jobs.Completed != 20 {
			t.Errorf("%v: %+v", settings, jobs)
		}
	}
}

func TestJobGoesToAPeerThatComesFreeAfterALongQuiet(t *testing.T) {
	r := run(t, parse(t, `
coordinators: {count: 2}
sites: [{name: a, resources: [{cores: 1}]}, {name: b, resources: [{cores: 1}]}]
workloads: [{at: a, jobs: 2, gap: 1s, runtime: 10d}, {at: b, jobs: 1, gap: 1s, runtime: 1d}]`))
	if sitesOf(r) != "abb" || r.Summary.MaxWait > 25*3600 {
		t.Errorf("ran at %s, waiting up to %v s", sitesOf(r), r.Summary.MaxWait)
	}
}

func TestJobThatItsOwnGroupTurnsAwayIsSoughtElsewhere(t *testing.T) {
	const yaml = `
policy: magate
coordinators: {count: 2}
sites: [{name: home}, {name: a, guests: 1, resources: [{cores: 9}]}, {name: b, guests: 2, resources: [{cores: 9}]}, {name: idle}]
workloads: [{at: home, jobs: 4, gap: 1s, runtime: 1h}]`
	for _, discovery := range []string{"directory", "neighbours", "flooding"} {
		r := run(t, parse(t, yaml, "search.discovery="+discovery))
		if reason := jobsOf(r)[3].Reason; sitesOf(r) != "abb" || reason != "every site found for it had too many guest jobs" {
			t.Errorf("%s: ran at %s, and for the last job %s", discovery, sitesOf(r), reason)
		}
		r = run(t, parse(t, yaml, "search.discovery="+discovery, "sites.2.resources.0.cost=9", "workloads.0.value=1"))
		if reason := jobsOf(r)[3].Reason; sitesOf(r) != "a" || reason != "every site found for it had too many guest jobs" || r.Summary.Et > 1 {
			t.Errorf("%s with no other site: ran at %s, and after %v s %s", discovery, sitesOf(r), r.Summary.Et, reason)
		}
	}
}

func TestSearchFindsTheResourceThatAJobCanAfford(t *testing.T) {
	const yaml = `
coordinators: {count: 2}
sites:
  - {name: a, asking: markup(1), resources: [{cores: 1, cost: 2}]}
  - {name: b, asking: markup(1), resources: [{cores: 1, cost: 2}, {cores: 1, cost: 1}]}
workloads: [{at: a, jobs: 1, gap: 1m, runtime: 1h, value: 3}]`
	for _, discovery := range []string{"directory", "neighbours", "flooding"} {
		if j := jobsOf(run(t, parse(t, yaml, "search.discovery="+discovery)))[0]; j.Site != "b" {
			t.Errorf("%s: %v: %s", discovery, j.Outcome, j.Reason)
		}
	}
}
