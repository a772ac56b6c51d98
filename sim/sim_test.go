package sim_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim"
)

const mixed = `
network: {star: {bandwidth: 10Mbit/s, latency: 10ms}}
coordinators: {processing: 2ms}
market: {max_wait: 1h}
load: 1.1
sites:
  - name: lab
    count: 4
    resources:
      - {type: "choice(a, b)", cores: "choice(4, 8, 16)", speed: "choice(0.7, 1, 3)", cost: "uniform(0.1, 2)"}
      - {cores: 4, cost: 0.5}
workloads:
  - {jobs: 300, gap: exponential(1m), runtime: exponential(10m), estimate: "uniform(5m, 1h)", cores: "choice(1, 2, 4, 8)", value: "lognormal(2, 1)"}
  - {jobs: 100, gap: exponential(3m), runtime: exponential(5m), type: "choice(a, b, c)", budget: "lognormal(1, 1)", patience: 20m}
`

func TestEveryPolicyMakesAPossibleSchedule(t *testing.T) {
	skipIfShort(t)
	eachPolicy(t, func(t *testing.T, policy string) {
		for seed := range 5 {
			r := run(t, parse(t, mixed, policy, fmt.Sprint("seed=", seed)))
			checkSchedule(t, r)
			s := r.Summary
			if j := s.Jobs; j.Submitted != 1600 || j.Completed+j.Killed+j.Failed+j.Rejected+j.Expired != j.Submitted || j.Completed < 500 || j.Killed == 0 {
				t.Errorf("the jobs do not add up: %+v", j)
			}
			if *s.Welfare > *s.WelfareBound {
				t.Errorf("welfare %v is above its bound %v", *s.Welfare, *s.WelfareBound)
			}
		}
	})
}

func TestSameSeedSameResultsOnAnyNumberOfCores(t *testing.T) {
	compare := func(procs int, sets ...string) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
		// With no gaps, all jobs are submitted at one instant.
		s := parse(t, mixed, append(sets, "runs=3", "load=", "workloads.0.gap=0s", "balancing.period=5m")...)
		c, err := sim.Compare(t.Context(), s, sim.Experiment{Policies: policies})
		if err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(c)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if one := compare(1); one != compare(4) || one == compare(4, "seed=0") {
		t.Error("the results do not follow the seed alone")
	}
}

func TestAddingASiteLeavesTheOthersJobs(t *testing.T) {
	of := func(count string) (jobs []string) {
		for j := range run(t, parse(t, mixed, "load=", "sites.0.count="+count)).Jobs() {
			if j.Origin == "lab-2" {
				jobs = append(jobs, fmt.Sprint(j.Submitted, j.Runtime, j.Cores, j.Value))
			}
		}
		return jobs
	}
	if few := of("2"); len(few) != 400 || !reflect.DeepEqual(few, of("5")) {
		t.Error("the jobs of lab-2 changed")
	}
}

func TestQueueMatchesErlang(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	s := parse(t, `{policy: fifo, runs: 5, sites: [{name: one, resources: [{cores: 4}]}], workloads: [{jobs: 400000, gap: exponential(20s), runtime: exponential(60s)}]}`)
	c, err := sim.Compare(t.Context(), s, sim.Experiment{Policies: []string{"fifo"}})
	if err != nil {
		t.Fatal(err)
	}
	for p, policy := range c.Policies {
		wait := 0.0
		for _, summaries := range c.Summaries {
			wait += summaries[p].MeanWait / 5
		}
		if math.Abs(wait/30.57-1) > 0.03 {
			t.Errorf("%s: the mean wait of an M/M/4 queue at 75%% load is 30.57 s, not %.2f s", policy, wait)
		}
	}
}

// swf writes a trace for a machine of 4 cores. Each job is "submit runtime cores estimate".
func swf(tb testing.TB, jobs ...string) string {
	tb.Helper()
	text := "; MaxProcs: 4\n"
	for i, job := range jobs {
		f := strings.Fields(job)
		text += fmt.Sprintf("%d %s -1 %s %s -1 -1 -1 %s -1 1 1 1 1 1 1 -1 -1\n", i+1, f[0], f[1], f[2], f[3])
	}
	return write(tb, "test.swf", text)
}

func TestOddJobs(t *testing.T) {
	trace := swf(t, "100 0.6 1 10", "50 7200 2 3600", "10 5 5 5", "20 5 4 5")
	eachPolicy(t, func(t *testing.T, policy string) {
		got := map[string]string{}
		for j := range run(t, load(t, trace, policy, "sites.0.resources.0.cost=1", "workloads.0.value=1")).Jobs() {
			got[j.TraceID] = fmt.Sprint(j.Outcome, " ", j.Start.Seconds(), " ", j.Finish.Seconds(), " ", j.Price, " ", j.Reason)
		}
		want := map[string]string{
			"1": "completed 100 100.6 0.000167 ",
			"2": "killed 50 3650 2 ",
			"3": "rejected 0 0 0 no suitable resource has 5 cores",
			"4": "completed 20 25 0.005556 ",
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestRunsWithLittleToDo(t *testing.T) {
	const base = `{sites: [{name: a, resources: [{type: x, cores: 2, cost: 1}]}], workloads: [{jobs: 3, gap: 1s, runtime: 1m, value: 2}]}`
	for set, want := range map[string]struct {
		jobs   sim.JobCounts
		reason string
	}{
		"workloads.0.jobs=0":     {},
		"workloads=":             {},
		"workloads.0.runtime=0s": {sim.JobCounts{Submitted: 3, Completed: 3}, ""},
		"workloads.0.type=y":     {sim.JobCounts{Submitted: 3, Rejected: 3}, "no resource is of type y"},
		"workloads.0.value=0.5":  {sim.JobCounts{Submitted: 3, Rejected: 3}, "the job is worth less than any suitable resource asks"},
		"workloads.0.patience=0": {sim.JobCounts{Submitted: 3, Completed: 2, Expired: 1}, "not started within its patience"},
		"warmup=2s":              {sim.JobCounts{Submitted: 2, Completed: 2}, ""},
	} {
		for _, policy := range policies {
			if policy == "condor" && strings.Contains(set, "patience") {
				continue // it starts nothing before its next cycle
			}
			r := run(t, parse(t, base, set, "policy="+policy))
			checkSchedule(t, r)
			reason := ""
			for j := range r.Jobs() {
				reason = j.Reason
			}
			if _, err := json.Marshal(r.Summary); err != nil || r.Summary.Jobs != want.jobs || reason != want.reason {
				t.Errorf("%s under %s: %+v, reason %q, error %v", set, policy, r.Summary.Jobs, reason, err)
			}
		}
	}
}

func TestWideJobStartsBehindAStreamOfSmallOnes(t *testing.T) {
	skipIfShort(t)
	const yaml = `
network: {star: {bandwidth: 1Gbit/s, latency: 10ms}}
market: {max_wait: 1h}
sites: [{name: s, count: 2, resources: [{cores: 4}]}]
workloads:
  - {at: s-2, jobs: 1, gap: 10m, runtime: 1h, cores: 4, value: 1}
  - {jobs: 3000, gap: exponential(14s), runtime: "uniform(30s, 90s)", value: 100}
`
	eachPolicy(t, func(t *testing.T, policy string) {
		if policy == "policy=condor" {
			t.Skip("like its model, it makes no reservations")
		}
		wide := jobsOf(run(t, parse(t, yaml, policy)))[0]
		if wait := wide.Start.Sub(wide.Submitted); !wide.Ran || wait > time.Hour+2*time.Minute {
			t.Errorf("it waited %v", wait)
		}
	})
}

func TestBackfillOnOneSiteIsEASY(t *testing.T) {
	const yaml = `{load: 0.9, sites: [{name: a, resources: [{cores: 16}]}],
  workloads: [{jobs: 3000, gap: exponential(1m), runtime: exponential(10m), estimate: "uniform(10m, 1h)", cores: "uniform(1, 16)"}]}`
	grid, site := jobsOf(run(t, parse(t, yaml, "policy=backfill"))), jobsOf(run(t, parse(t, yaml, "policy=local")))
	for i := range grid {
		if grid[i].Start != site[i].Start {
			t.Fatalf("job %d starts at %v through the coordinator and at %v in the site's queue", i+1, grid[i].Start, site[i].Start)
		}
	}
}

func TestSlowCoordinatorIsABottleneck(t *testing.T) {
	// Each job costs the coordinator a request, three proposals, a start and an advert.
	s := parse(t, `{policy: tender, coordinators: {processing: 1s}, sites: [{name: s, count: 3, resources: [{cores: 100}]}], workloads: [{at: s-1, jobs: 200, gap: 1s, runtime: 1s}]}`)
	if got := run(t, s).Summary; got.Tenders != 200 || got.TGlobal < 4*200 || got.TGlobal > 6*200 || got.Wt < 10 {
		t.Errorf("%+v", got)
	}
}

func TestLoadRescalesArrivals(t *testing.T) {
	s := parse(t, `{load: 0.5, sites: [{name: a, resources: [{cores: 10, speed: 2}]}], workloads: [{jobs: 5000, gap: exponential(1s), runtime: exponential(1m)}]}`)
	if got := run(t, s).Summary.Utilisation; math.Abs(got-0.5) > 0.01 {
		t.Errorf("utilisation is %v", got)
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := sim.Run(ctx, parse(t, mixed), sim.Watch{Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRunInWhichNoJobEndsStopsWithItsContext(t *testing.T) {
	// Equal bids take a thousand rounds, all in one instant, to find a price.
	s := parse(t, `{market: {auction: english, step: 0.001}, sites: [{name: a, count: 20, resources: [{cores: 1}]}], workloads: [{jobs: 2, gap: 0s, runtime: 1s, value: 1}]}`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	messages := 0
	_, err := sim.Run(ctx, s, sim.Watch{Message: func(market.Time, protocols.Message) error {
		cancel()
		messages++
		return nil
	}})
	if !errors.Is(err, context.Canceled) || messages > 10_000 {
		t.Errorf("got %v after %d messages", err, messages)
	}
}

func TestOverflowIsAnError(t *testing.T) {
	const base = `{sites: [{name: a, resources: [{cores: 1}]}], workloads: [{jobs: 20, gap: 1s, runtime: 1s, budget: 1}]}`
	for set, want := range map[string]string{
		"workloads.0.budget=1e12":    market.ErrOverflow.Error(),
		"workloads.0.runtime=30000d": "292 years",
		"workloads.0.gap=30000d":     "100 years",
	} {
		_, err := sim.Run(t.Context(), parse(t, base, set), sim.Watch{})
		if _, ok := errors.AsType[*sim.ScenarioError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", set, err)
		}
	}
}
