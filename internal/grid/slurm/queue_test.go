package slurm

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/slurmtest"
	"github.com/gridmarket-go/gridmarket/market"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // they mostly sleep
	m.Run()
}

func queueOn(c *slurmtest.Cluster, args ...string) *Queue {
	// A user's own settings must not hide jobs or multiply them.
	env := []string{c.Env, "SQUEUE_PARTITION=other", "SBATCH_ARRAY_INX=1-3"}
	return NewQueue(Config{Client{slurmtest.Partition, args, env}, "grid-", 100 * time.Millisecond, 2, func() {}})
}

// start returns a function that stops the queue.
func start(t *testing.T, q *Queue) func() {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { q.Run(ctx) })
	stop := func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	await(t, "the first poll", func() bool { return q.Trouble() == "" })
	return stop
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for until := time.Now().Add(time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(until) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func endOf(t *testing.T, j *Job) Record {
	t.Helper()
	await(t, "the end of "+j.Name, func() bool { return len(j.Ended()) > 0 })
	return <-j.Ended()
}

func request(name string, cores int) Request {
	return Request{name, market.Capacity{Cores: cores}, market.Forever}
}

func submit(q *Queue, r Request, command ...string) *Job {
	j := q.Track(r)
	j.Submit(os.DevNull, command...)
	return j
}

func statesOf(c *slurmtest.Cluster, name string) string {
	return c.Run("squeue", "-h", "-tall", "-o%T", "--name=grid-"+name)
}

func TestSubmissions(t *testing.T) {
	t.Parallel()
	c := slurmtest.Start(t)
	q := queueOn(c, "--comment=ours", "--mem-per-cpu=10M", "--job-name=theirs")
	start(t, q)

	log, hostile := filepath.Join(t.TempDir(), "100%j $(log)"), "$(false) `false`\n#SBATCH --array=1-9\n"
	plain := q.Track(Request{"plain", market.Capacity{Cores: 2, Memory: 100 * megabyte}, 90 * time.Second})
	plain.Submit(log, "printf", "%s", hostile)
	record := endOf(t, plain)
	if printed, _ := os.ReadFile(log); record.State != "COMPLETED" || string(printed) != hostile {
		t.Errorf("it ended as %+v and printed %q", record, printed)
	}
	if got, want := c.Run("squeue", "-h", "-tall", "-OName:|,NumCPUs:|,MinMemory:|,TimeLimit:|,Requeue:|,Comment:"), "grid-plain|2|164M|3:00|0|ours"; got != want {
		t.Errorf("Slurm has %q, want %q", got, want)
	}
	plain.Release()

	refused := submit(q, Request{"gpu", market.Capacity{Cores: 1, GPUs: 1}, time.Hour}, "true")
	if r := endOf(t, refused); r.State != "" || !strings.Contains(r.Refusal(), "gres") {
		t.Errorf("a job that sbatch refuses ended as %+v", r)
	}
	if _, err := (&Client{"nope", nil, q.Env}).Check(t.Context()); !errors.Is(err, UnknownPartitionError("nope")) {
		t.Errorf("an unknown partition gave %v", err)
	}
}

func TestAJobThatWouldNeverStartEnds(t *testing.T) {
	t.Parallel()
	c := slurmtest.Start(t)
	q := queueOn(c, "--time=100")
	start(t, q)
	j := submit(q, request("long", 1), "true")
	if r := endOf(t, j); !strings.HasPrefix(r.Reason, "Partition") {
		t.Errorf("it ended as %+v", r)
	}
	j.Cancel()
	await(t, "its cancellation", func() bool { return statesOf(c, "long") == "CANCELLED" })
}

func TestALostReplyGivesOneJob(t *testing.T) {
	t.Parallel()
	c := slurmtest.Start(t)
	q, ctx := queueOn(c), t.Context()
	if err := q.poll(ctx); err != nil {
		t.Fatal(err)
	}
	j := submit(q, request("once", 1), "sleep", "600")
	c.Freeze()
	if err := q.submitNext(ctx); err == nil {
		t.Fatal("sbatch got an answer from a frozen controller")
	}
	if q.poll(ctx) == nil || q.Trouble() == "" || len(j.Ended()) > 0 {
		t.Errorf("a failed poll left the trouble %q, and %d endings", q.Trouble(), len(j.Ended()))
	}
	c.Thaw()
	await(t, "the job of the unanswered sbatch", func() bool { return statesOf(c, "once") == running })
	start(t, q)
	endOf(t, submit(q, request("later", 1), "true"))
	if states := statesOf(c, "once"); states != running || len(j.Ended()) > 0 {
		t.Errorf("Slurm has %q, and the job has %d endings", states, len(j.Ended()))
	}
}

func TestARestartKeepsWantedJobsAndCancelsStrays(t *testing.T) {
	t.Parallel()
	c := slurmtest.Start(t)
	foreign, first := c.Occupy("n1", 1), queueOn(c)
	stop := start(t, first)
	submit(first, request("wanted", 1), "sleep", "600")
	submit(first, request("stray", 1), "sleep", "600")
	await(t, "both to run", func() bool { return statesOf(c, "wanted") == running && statesOf(c, "stray") == running })
	stop()

	second := queueOn(c)
	submit(second, request("wanted", 1), "sleep", "600")
	purged := submit(second, request("purged", 1), "true")
	purged.Started()
	start(t, second)
	await(t, "the stray's cancellation", func() bool { return statesOf(c, "stray") == "CANCELLED" })
	if r := endOf(t, purged); r != (Record{}) || statesOf(c, "purged") != "" {
		t.Errorf("a job that had run and been forgotten ended as %+v, and is %q", r, statesOf(c, "purged"))
	}
	if wanted, other := statesOf(c, "wanted"), c.Run("squeue", "-h", "-o%T", "-j", foreign); wanted != running || other != running {
		t.Errorf("the wanted job is %q, and another of the user's %q", wanted, other)
	}
}

func TestRoomBesideOtherUsers(t *testing.T) {
	t.Parallel()
	c := slurmtest.Start(t)
	c.Occupy("n1", 1)
	c.Occupy("n2", 1)
	q := queueOn(c)
	start(t, q)
	node := market.Capacity{Cores: 2, Memory: 1000*megabyte - spareMemory}
	if limits := q.Limits(); !limits.Equal(&market.Cluster{Nodes: []market.Capacity{node}, MaxTime: time.Hour}) {
		t.Errorf("the limits are %+v", limits)
	}
	if room, _ := q.Room(); room.Cores != 2 || room.Widest.Cores != 1 || !room.Queue {
		t.Errorf("with a core free on each node, the room is %+v", room)
	}
	if two, three := q.Wait(2), q.Wait(3); two != 0 || three < 5*time.Minute || three > 10*time.Minute {
		t.Errorf("behind jobs of ten minutes, two cores come in %v and three in %v", two, three)
	}

	var jobs []*Job
	for i := range 4 {
		jobs = append(jobs, submit(q, request(fmt.Sprint(i), 2), "true"))
	}
	if room, waiting := q.Room(); room.Cores != 0 || room.Queue || waiting != 4 {
		t.Errorf("with %d jobs waiting, the room is %+v", waiting, room)
	}
	pendingAre := func(names ...string) func() bool {
		return func() bool { return slices.Equal(strings.Fields(c.Run("squeue", "-h", "-tPD", "-Sj", "-o%j")), names) }
	}
	await(t, "two pending jobs", pendingAre("grid-0", "grid-1"))
	await(t, "a quote behind them", func() bool { return q.Wait(2) > 30*time.Minute })
	jobs[0].Cancel()
	await(t, "the next in place of the first", pendingAre("grid-1", "grid-2"))
}

func TestReadingSlurmsWords(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"9:57": 597 * time.Second, "1:00:00": time.Hour, "2-12:00:00": 60 * time.Hour, "infinite": market.Forever, "NOT_SET": market.Forever,
	} {
		if got := duration(text); got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]int{"(null)": 0, "gpu:4": 4, "gpu:a100:2(S:0-1),gpu:2080:1(IDX:0,2),nic:8": 3, "gpu:(null):2(IDX:0-1)": 2} {
		if got := gpus(text); got != want {
			t.Errorf("%s has %d GPUs, want %d", text, got, want)
		}
	}
	for arg, fit := range map[string]bool{"--account=lab": true, "-Alab": true, "--wait-all-nodes=1": true, "-A": false, "lab": false, "--wait": false, "--array=1-2": false} {
		if err := CheckArg(arg); (err == nil) != fit {
			t.Errorf("%s gave %v", arg, err)
		}
	}
}
