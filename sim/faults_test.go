package sim_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/referee"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim"
)

var (
	faultSeeds     = flag.Int("faults.seeds", 200, "how many seeds the fault simulation tries")
	firstFaultSeed = flag.Int("faults.first", 0, "the first of them")
)

// troubledGrid draws a small grid on a ring, with every kind of failure in its first hour. Every job
// can run on its first site.
func troubledGrid(seed int) (yaml string, mayFail bool) {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	sites, policy := 3+r.IntN(4), pick(policies...)
	site := func() string { return fmt.Sprint("s", r.IntN(sites)) }
	discovery := pick("directory", "directory", "directory", "directory", "flooding", "neighbours")
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("seed: %d\npolicy: %s", seed, policy)
	line("market: {lease: %s, max_wait: %s, auction: %s, step: 0.2, fair_turns: %s}",
		pick("20s", "2m"), pick("5m", "48h"), pick("sealed", "sealed", "english", "dutch"), []string{"0s", "0s", "1h"}[seed%3])
	coordinators := 1 + r.IntN(sites)
	if discovery != "directory" {
		coordinators = sites
	}
	line("coordinators: {count: %d, processing: %s}", coordinators, pick("0s", "5ms"))
	line("search: {discovery: %s, overlay: %s, limit: %s}", discovery, pick("static", "gnutella", "newscast", "blatant"), pick("2", "32", "all"))
	line("balancing: {peers: %s, period: 30s}\nnetwork:\n  links:", pick("1", "all"))
	for i := range sites {
		line("  - {from: s%d, to: s%d, bandwidth: 10Mbit/s, latency: %s}", i, (i+1)%sites, pick("1ms", "30ms"))
	}
	line("sites:\n- {name: s0, resources: [{type: x, cores: 4, cost: 1}, {type: y, cores: 4, cost: 1}]}")
	for i := 1; i < sites; i++ {
		line("- {name: s%d, queue: %s, asking: %s, resources: [{type: %s, cores: %s, cost: %s}]}",
			i, pick("fcfs", "easy", "conservative"), pick("truthful", "markup(0.5)", "utilisation"), pick("x", "y"), pick("2", "4", "8"), pick("0", "1", "2"))
	}
	line("workloads:") // long enough that moving their data never makes them too dear
	line("- {jobs: 6, gap: exponential(5m), runtime: 'uniform(1m, 10m)', cores: 'uniform(1, 4)', value: 'uniform(3, 9)', input: %s, %s}",
		pick("0", "1MB", "100MB"), pick("users: 2", "allowance: 2/10m", "tasks: 2", "bidding: shade(0.2)"))
	line("- {jobs: 3, gap: exponential(10m), runtime: 'uniform(1m, 10m)', type: 'choice(x, y)', value: 5}")
	line("- {name: fragile, jobs: 2, gap: exponential(15m), runtime: 5m, value: 5, retries: 0, patience: 10m}")
	line("failures:")
	again := func() string {
		return fmt.Sprintf("mtbf: %s, for: 'exponential(%s)', until: 1h", pick("10m", "1h", "5h"), pick("2s", "1m", "10m"))
	}
	line("- {crash: all, %s}\n- {leave: %s, %s}\n- {coordinator: all, %s}", again(), site(), again(), again())
	line("- {link: [s0, s1], %s}\n- {link: [s1, s2], %s}\n- {partition: [s0, %s], %s}", again(), again(), site(), again())
	line("- {messages: {loss: %s, repeat: %s, delay: 'exponential(%s)'}, for: 1h}", pick("0.01", "0.1", "0.4"), pick("0.01", "0.3"), pick("10ms", "2s", "1m"))
	// These give a job up by design: where its own site cannot run it, or a limited search finds nothing.
	return text.String(), policy == "local" || discovery != "directory"
}

// The run itself checks that a job ends once, never runs twice at a time or on cores in use, and is
// paid for once; that money is conserved; and that no hold outlives its deadline.
func TestFaultSimulation(t *testing.T) {
	seeds := *faultSeeds
	if testing.Short() {
		seeds = min(seeds, 20)
	}
	const shards = 4
	for shard := range shards {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			lost := 0
			for seed := *firstFaultSeed + shard; seed < *firstFaultSeed+seeds; seed += shards {
				lost += simulateFaults(t, seed)
			}
			if t.Logf("%d attempts were lost", lost); lost == 0 && seeds >= 20 {
				t.Error("the failures did no harm")
			}
		})
	}
}

func simulateFaults(t *testing.T, seed int) (lostAttempts int) {
	t.Helper()
	yaml, mayFail := troubledGrid(seed)
	passed := false
	defer func() { // so that a panic names its seed too
		if !passed {
			t.Logf("Replay it with -faults.first %d -faults.seeds 1, or run this scenario:\n%s", seed, yaml)
		}
	}()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // for a run that would never end
	defer cancel()
	var turns referee.Referee
	var instant market.Time
	inOneInstant := 0
	r, err := sim.Run(ctx, parse(t, yaml), sim.Watch{Message: func(sent market.Time, m protocols.Message) error {
		if inOneInstant++; sent != instant {
			instant, inOneInstant = sent, 0
		}
		if inOneInstant > 100_000 || m.Performative() == protocols.ActNotUnderstood {
			return fmt.Errorf("at %v s, after %d messages in that instant, %s says: %s", sent.Seconds(), inOneInstant, m.Head().Sender.Name, m.Gist())
		}
		if sent.Seconds() > 2*3600 {
			return nil // the referee's memory grows, and the trouble is over
		}
		return turns.Check(m)
	}})
	if err != nil {
		t.Fatal(err)
	}
	for j := range r.Jobs() {
		if j.Outcome != market.Completed && j.Workload != "fragile" && (!mayFail || j.Outcome != market.Rejected) {
			t.Fatalf("job %d could have finished, but was %v: %s", j.ID, j.Outcome, j.Reason)
		}
	}
	checkSchedule(t, r)
	passed = true
	return r.Summary.LostAttempts
}

func TestJobDataWaitsOutAFailureOfTheNetwork(t *testing.T) {
	const grid = `
network: {star: {bandwidth: 1MB/s, latency: 1ms}}
sites: [{name: home}, {name: away, resources: [{cores: 1}]}, {name: aside}]
workloads: [{at: home, jobs: 1, gap: 0s, runtime: 1m, input: 100MB}]
failures: [{%s, at: 20s, for: 30s}]`
	for failure, want := range map[string]time.Duration{
		"link: [away, hub]": 130 * time.Second, "partition: [home]": 130 * time.Second,
		"crash: home": 130 * time.Second, "crash: aside": 100 * time.Second,
		"link: [aside, hub]": 100 * time.Second, "partition: [home, away]": 100 * time.Second,
	} {
		job := jobsOf(run(t, parse(t, fmt.Sprintf(grid, failure))))[0]
		if job.Outcome != market.Completed || job.Fetching.Round(time.Second) != want {
			t.Errorf("%s: the job is %v, and its input took %v", failure, job.Outcome, job.Fetching)
		}
	}
}
