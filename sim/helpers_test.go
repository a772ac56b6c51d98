package sim_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

var policies = slices.Sorted(maps.Keys(agents.Policies))

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the heap is small, so the collector would run all the time
	m.Run()
}

// load reads a scenario with settings written as for --set.
func load(tb testing.TB, name string, sets ...string) *sim.Scenario {
	tb.Helper()
	var settings []scenario.Setting
	for _, set := range sets {
		setting, err := scenario.ParseSetting(set)
		if err != nil {
			tb.Fatal(err)
		}
		settings = append(settings, setting)
	}
	file, err := scenario.Load(name, settings)
	if err != nil {
		tb.Fatal(err)
	}
	return file.Scenario
}

func write(tb testing.TB, name, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func parse(tb testing.TB, yaml string, sets ...string) *sim.Scenario {
	tb.Helper()
	return load(tb, write(tb, "test.yaml", yaml), sets...)
}

func run(tb testing.TB, s *sim.Scenario) *sim.Result {
	tb.Helper()
	result, err := sim.Run(tb.Context(), s, sim.Watch{})
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func jobsOf(r *sim.Result) (jobs []sim.JobResult) {
	for j := range r.Jobs() {
		jobs = append(jobs, *j)
		jobs[len(jobs)-1].Allocated = slices.Clone(j.Allocated)
	}
	return jobs
}

func eachPolicy(t *testing.T, test func(t *testing.T, set string)) {
	t.Helper()
	for _, policy := range policies {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			test(t, "policy="+policy)
		})
	}
}

// checkSchedule fails unless the result could really have happened.
func checkSchedule(t *testing.T, r *sim.Result) {
	t.Helper()
	if err := scheduleError(r); err != nil {
		t.Fatalf("under %s with seed %d: %v", r.Summary.Policy, r.Summary.Seed, err)
	}
}

func scheduleError(r *sim.Result) error {
	jobs, congestion := jobsOf(r), r.Congestion()
	slices.SortStableFunc(jobs, func(a, b sim.JobResult) int {
		if a.Start != b.Start {
			return int(a.Start - b.Start)
		}
		return int(a.Finish - b.Finish)
	})
	busyUntil := map[int]market.Time{}
	for _, j := range jobs {
		if !j.Ran {
			if j.Reason == "" {
				return fmt.Errorf("job %d did not run, for no reason", j.ID)
			}
			continue
		}
		cores := 0
		for _, span := range j.Allocated {
			for core := span.First; core <= span.Last; core++ {
				if cores++; busyUntil[core] > j.Start {
					return fmt.Errorf("job %d starts on core %d while that is busy", j.ID, core)
				}
				busyUntil[core] = j.Finish
			}
		}
		if cores != j.Cores || j.Start < j.Submitted || j.Start > j.StartBy() || j.Price > j.Value {
			return fmt.Errorf("impossible: %+v of %+v", j, *j.Job)
		}
		// A seller bears only the cost of congestion, and only once the job's value or its user's funds are spent.
		least := j.Cost
		if delay := congestion(&j); delay > 0 && (j.Price == j.Value || r.LimitsFunds(&j)) {
			least = market.Credits(j.Cost.Credits() * (1 - delay.Seconds()/j.Finish.Sub(j.Start).Seconds()))
		}
		if j.Price < least-1 {
			return fmt.Errorf("sold for less than %v: %+v of %+v", least, j, *j.Job)
		}
	}
	return nil
}

// skipIfShort keeps long runs on one goroutine out of the race detector's way.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too long for -short")
	}
}
