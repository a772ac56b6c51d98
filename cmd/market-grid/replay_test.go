package main

import (
	"encoding/csv"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/replay"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/sim"
)

var (
	replayTarget = flag.Bool("replay.target", false, "hold the replay to 5% in makespan and 10% in mean wait, which needs a quiet machine")
	replayPolicy = flag.String("replay.policy", "hybrid", "the policy of the grid that is replayed")
)

// simulate reads and runs an export as market-sim does.
func (m *member) simulate(path string) (*sim.Scenario, *sim.Result) {
	m.t.Helper()
	file, err := scenario.Load(filepath.Join(m.cwd, path), nil)
	if err != nil {
		m.t.Fatal(err)
	}
	result, err := sim.Run(m.t.Context(), file.Scenario, sim.Watch{})
	if err != nil {
		m.t.Fatal(err)
	}
	return file.Scenario, result
}

// mixedSleep is a job of 1 to 2 s on 1 to 4 cores. A third have a time limit, and a tenth a value.
func mixedSleep(random *rand.Rand) portal.Submission {
	job := portal.Submission{Command: []string{"sleep", strconv.FormatFloat(1+random.Float64(), 'f', 2, 64)}, Cores: 1 << random.IntN(3)}
	if random.IntN(3) == 0 {
		job.Seconds = float64(60 + random.IntN(60))
	}
	if random.IntN(10) == 0 {
		job.Value = float64(20 + random.IntN(80))
	}
	return job
}

func TestReplayFollowsALiveRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 15 s")
	}
	t.Parallel()
	const jobs = 500
	g := newGrid(t, "--policy", *replayPolicy)
	users := []*portal.Client{g.addUser("ann").client(), g.addUser("bob").client()}
	for i, cores := range []string{"64", "48", "32"} {
		g.addWorker("desk"+strconv.Itoa(i), "--cores", cores, "--price", strconv.Itoa(i+1))
	}
	random, ids := rand.New(rand.NewPCG(1, 2)), make([]string, jobs)
	for i := range ids {
		var err error
		if ids[i], err = users[min(i%3, 1)].Submit(t.Context(), mixedSleep(random), nil); err != nil {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond) // arrivals are spread, and still far outrun the workers
	}
	owner := g.client()
	for _, id := range ids {
		if job, err := owner.Wait(t.Context(), id); err != nil || job.State != portal.Done {
			t.Fatalf("job %s: %+v, %v", id, job, err)
		}
	}

	export := query[replay.Export](g.member, "export")
	_, result := g.simulate(export.Scenario)
	simulated, observed := result.Summary, result.Summary.Observed
	if simulated.Jobs.Completed != jobs || observed == nil {
		t.Fatalf("not a replay of all jobs: %+v, %+v", simulated.Jobs, observed)
	}
	t.Logf("makespan %.2f s live, %.2f s replayed (%+.1f%%); mean wait %.2f s live, %.2f s replayed (%+.1f%%)",
		observed.Makespan, simulated.Makespan, 100**observed.MakespanError, observed.MeanWait, simulated.MeanWait, 100**observed.MeanWaitError)
	// A loaded machine delays the live grid, and may submit too slowly for a queue to form.
	near := func(replayed, live float64) bool { return math.Abs(replayed-live) < 0.7*live+1 }
	if !near(simulated.Makespan, observed.Makespan) || !near(simulated.MeanWait, observed.MeanWait) {
		t.Error("the replay is far from what happened")
	}
	if *replayTarget && (observed.MeanWait < 1 || math.Abs(*observed.MakespanError) > 0.05 || math.Abs(*observed.MeanWaitError) > 0.1) {
		t.Error("the target needs a queue, the makespan within 5% and the mean wait within 10%")
	}
}

func TestReplayDecidesAsTheGridDid(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t), newGate(t)
	ann, bob := g.addUser("ann"), g.addUser("bob")
	g.addWorker("desk", append(gate.share(), "--price", "2", "--memory", "4GB", "--gpus", "1")...)
	ann.await(ann.shell(gate.wait()), portal.Running)
	array := ann.shell("sleep 0.1", "--array", "1-2")
	bob.shell("exit 3", "--memory", "1GB", "--gpus", "1")
	ann.shell("sleep 60", "--value", "50", "--time", "300ms")
	ann.run("cancel", ann.shell("true"))
	bob.shell("true", "--cores", "9")
	ann.await("5", portal.Cancelled)
	gate.open(t)
	ann.run("wait", array)
	bob.await("3", portal.Failed)

	said := g.run("export", "--out", "past")
	for _, words := range []string{"5 tasks on 1 worker", "outages", "1 task still waiting", "1 task that ended with no result"} {
		if !strings.Contains(said, words) {
			t.Errorf("export does not say %q:\n%s", words, said)
		}
	}
	s, result := g.simulate("past/scenario.yaml")
	if s.Rules.FairTurns != 24*time.Hour || result.Summary.Jobs.Killed != 1 || !strings.Contains(g.read("past/scenario.yaml"), "cores: 1, memory: 4000000000B, gpus: 1, cost: 2") {
		t.Errorf("%+v from\n%s", result.Summary.Jobs, g.read("past/scenario.yaml"))
	}
	// The value goes first, and then bob, who has used nothing.
	var ran []sim.JobResult
	for job := range result.Jobs() {
		ran = append(ran, *job)
	}
	slices.SortFunc(ran, func(a, b sim.JobResult) int { return int(a.Start - b.Start) })
	var before time.Time
	for i, ref := range []string{"1", "4", "3", "2.1", "2.2"} {
		live := g.task(ref)
		if ran[i].TraceID != strings.Replace(ref, ".", "_", 1) || !live.Started.After(before) {
			t.Errorf("place %d is job %s in the replay, and live job %s started at %v", i, ran[i].TraceID, ref, live.Started)
		}
		before = live.Started
	}
}

func TestExportCountsTheTasksThatRanAtAPeer(t *testing.T) {
	t.Parallel()
	east, _ := newPair(t, nil, []string{"--cores", "2"})
	east.run("submit", "--wait", "--array", "1-3", "true")
	east.fails(1, "3 tasks ran at other hubs", "export")

	gate := newGate(t)
	east.addWorker("desk", gate.share()...)
	east.run("submit", "--wait", "ls", string(gate)) // which keeps it at home
	if export := query[replay.Export](east.member, "export"); export.Tasks != 1 || !slices.Contains(export.LeftOut, "3 tasks that ran at other hubs") {
		t.Errorf("it exported %+v", export)
	}
}

func TestExportIsTheOwnersAndOverwritesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	agent := g.addUser("007")
	g.addWorker("true", "--only-users", "007")
	g.fails(1, "nothing to replay", "export")
	agent.run("submit", "--wait", "true")
	agent.fails(1, "only the hub's owner", "export")
	g.fails(1, "nothing to replay", "export", "--since", "2999-01-01")
	g.fails(2, "such as 30d", "export", "--since", "lately")
	for _, m := range []*member{g.member, agent} {
		if left, _ := os.ReadDir(m.cwd); len(left) > 0 {
			t.Errorf("a failed export left %v", left)
		}
	}

	g.run("export")
	g.run("export", "--since", "1h")
	g.simulate("grid-history/scenario.yaml")
	rows, err := csv.NewReader(strings.NewReader(g.read("grid-history/trace.csv"))).ReadAll()
	if err != nil || len(rows) != 2 || rows[1][slices.Index(rows[0], "user")] != "'007" {
		t.Errorf("the trace is %q (%v)", rows, err)
	}
	for _, path := range []string{"grid-history/scenario.yaml", "notes/trace.csv"} {
		g.write(path, "mine")
		if g.fails(2, "export did not write it", "export", "--out", filepath.Dir(path)); g.read(path) != "mine" {
			t.Errorf("%s was overwritten", path)
		}
	}
}
