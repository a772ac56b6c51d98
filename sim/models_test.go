package sim_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/market"
)

// The examples of docs/models.md.
func TestWorkedTransfer(t *testing.T) {
	jobs := jobsOf(run(t, parse(t, `
policy: backfill
network:
  message_size: 0
  links:
    - {from: centre, to: near, bandwidth: 10MB/s, latency: 10ms}
    - {from: near, to: far, bandwidth: 100MB/s, latency: 30ms}
sites: [{name: centre, resources: [{cores: 2}]}, {name: near}, {name: far}]
workloads:
  - {at: [near, far], jobs: 1, gap: 0s, runtime: 1m, input: 100MB}
`)))
	// Each starts on the coordinator's own site as soon as its request arrives.
	for i, want := range []float64{12.495, 19.98} {
		if got := jobs[i].Fetching.Seconds(); math.Abs(got-want) > 1e-6 {
			t.Errorf("the input from %s took %v s, want %v", jobs[i].Origin, got, want)
		}
	}
}

func TestWorkedBackfill(t *testing.T) {
	trace := swf(t, "0 100 2 100", "1 100 3 100", "2 100 4 100", "3 250 1 250", "4 50 1 50")
	for queue, want := range map[string][]float64{
		"fcfs":         {0, 100, 200, 300, 300},
		"easy":         {0, 100, 253, 3, 4},
		"conservative": {0, 100, 200, 300, 4},
	} {
		var got []float64
		for j := range run(t, load(t, trace, "policy=local", "sites.0.queue="+queue)).Jobs() {
			got = append(got, j.Start.Seconds())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s starts the jobs at %v, want %v", queue, got, want)
		}
	}
}

func TestNearDearSiteBeatsFarCheapOneOnceDataIsHeavy(t *testing.T) {
	const yaml = `
search: {limit: 1}
network:
  links:
    - {from: home, to: near, bandwidth: 10Gbit/s, latency: 1ms}
    - {from: home, to: far, bandwidth: 10Mbit/s, latency: 100ms}
sites:
  - {name: home}
  - {name: near, resources: [{cores: 4, cost: 2}]}
  - {name: far, resources: [{cores: 4, cost: 1}]}
workloads: [{at: home, jobs: 1, gap: 0s, runtime: 10m, value: 50}]
`
	for _, policy := range []string{"hybrid", "tender", "auction", "backfill"} {
		for size, want := range map[string]string{"10MB": "far", "1GB": "near"} {
			for _, limit := range []string{"1", "all"} {
				r := run(t, parse(t, yaml, "policy="+policy, "workloads.0.input="+size, "workloads.0.output="+size, "search.limit="+limit))
				checkSchedule(t, r)
				if j := jobsOf(r)[0]; j.Site != want || j.Returning == 0 || j.Fetching != j.Returning {
					t.Errorf("%s with %s: %+v", policy, size, j)
				}
			}
		}
	}
}

func TestJobsWithEverythingMakeAPossibleSchedule(t *testing.T) {
	skipIfShort(t)
	eachPolicy(t, func(t *testing.T, policy string) {
		for _, queue := range []string{"conservative", "edf"} {
			r := run(t, parse(t, mixed, policy, "sites.0.queue="+queue, "sites.0.resources.0.memory=16GB", "sites.0.resources.0.gpus=2",
				"workloads.0.memory=uniform(1GB, 12GB)", "workloads.0.gpus=choice(0, 0, 1)", "workloads.0.slack=5",
				"workloads.0.input=exponential(20MB)", "workloads.1.output=10MB", "workloads.1.tasks=uniform(1, 3)"))
			checkSchedule(t, r)
			if s := r.Summary; *s.DeadlinesMet <= 0 || *s.DeadlinesMet >= 1 || s.Processes.Submitted != 400 || s.Processes.Completed == 0 {
				t.Errorf("%+v, %+v", s, s.Processes)
			}
		}
	})
}

func TestTasksOfAProcessFollowEachOther(t *testing.T) {
	r := run(t, parse(t, `
sites: [{name: a, resources: [{type: cpu, cores: 1}]}, {name: b, resources: [{type: gpu, cores: 1}]}]
workloads:
  - {at: a, jobs: 2, gap: 10s, runtime: 1m, tasks: [{type: cpu}, {type: gpu, runtime: 5m}, {type: cpu}]}
  - {at: a, jobs: 1, gap: 1h, runtime: 1m, tasks: [{type: cpu}, {type: none}, {type: cpu}]}
`))
	var got []string
	for j := range r.Jobs() {
		if j.Outcome == market.Completed {
			got = append(got, fmt.Sprint(j.Submitted.Seconds(), " ", j.Start.Seconds(), " ", j.Site))
		} else {
			got = append(got, fmt.Sprint(j.Submitted.Seconds(), " ", j.Reason))
		}
	}
	want := []string{
		"10 10 a", "70 70 b", "370 370 a", "20 70 a", "130 370 b", "670 670 a",
		"3600 3600 a", "3660 no resource is of type none", "3660 an earlier task of its process did not complete",
	}
	if p := r.Summary.Processes; !slices.Equal(got, want) || p.Submitted != 3 || p.Completed != 2 || p.MeanTurnaround != (420+710)/2.0 {
		t.Errorf("got %q and %+v", got, p)
	}
}

func TestBurstOfJobsDoesNotSwampTheLinkToACheapSite(t *testing.T) {
	const yaml = `
network: {star: {bandwidth: 100Mbit/s, latency: 10ms}}
sites: [{name: home, resources: [{cores: 20, cost: 1}]}, {name: cheap, resources: [{cores: 20, cost: 0.2}]}]
workloads: [{at: home, jobs: 20, gap: 0s, runtime: 2m, input: 1GB, value: 3}]
`
	local := *run(t, parse(t, yaml, "policy=local")).Summary.Welfare
	for _, policy := range []string{"hybrid", "auction", "backfill"} {
		if s := run(t, parse(t, yaml, "policy="+policy)).Summary; *s.Welfare < local || s.Sites[1].Ran == 0 {
			t.Errorf("%s reaches %v with %d jobs sent away, and staying at home %v", policy, *s.Welfare, s.Sites[1].Ran, local)
		}
	}
}
