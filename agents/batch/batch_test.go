package batch_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/market"
)

// job has its times in whole nanoseconds, so that a slow scheduler can step through all of them.
type job struct {
	market.Job
	runtime market.Time
	start   market.Time // -1 until it starts
	planned market.Time
	ended   bool
	// onStart is how the real queues report a start.
	onStart func(*batch.Pool)
}

func (j *job) StartOn(p *batch.Pool)     { j.onStart(p) }
func (j *job) running() bool             { return j.start >= 0 && !j.ended }
func (j *job) estimatedEnd() market.Time { return j.start + market.Time(j.Estimate) }

var machine = market.Resource{Cores: 8, Memory: 10, GPUs: 2}

func drawJobs(t *rapid.T, overrun int) []job {
	jobs := make([]job, rapid.IntRange(1, 30).Draw(t, "jobs"))
	var submit market.Time
	for i := range jobs {
		draw := func(label string, low, high int) int { return rapid.IntRange(low, high).Draw(t, label) }
		submit += market.Time(draw("gap", 0, 4))
		estimate := draw("estimate", 1, 20)
		jobs[i] = job{start: -1, runtime: market.Time(draw("runtime", 1, estimate+overrun)), Job: market.Job{
			ID: market.JobID(i + 1), Submitted: submit, Estimate: time.Duration(estimate), Deadline: time.Duration(draw("deadline", 0, 50)),
			Cores: draw("cores", 1, 8), Memory: int64(draw("memory", 0, 6)), GPUs: draw("gpus", 0, 1),
		}}
	}
	return jobs
}

// play steps through time. Within an instant submissions come first, then finishes in order of start.
func play(jobs []job, submit, finish func(*job, market.Time), tick func(market.Time)) []market.Time {
	for now := range market.Time(2000) {
		var finishing []*job
		for i := range jobs {
			if j := &jobs[i]; j.Submitted == now {
				submit(j, now)
			} else if j.running() && j.start+j.runtime == now {
				finishing = append(finishing, j)
			}
		}
		slices.SortStableFunc(finishing, func(a, b *job) int { return cmp.Compare(a.start, b.start) })
		for _, j := range finishing {
			j.ended = true
			finish(j, now)
		}
		tick(now)
	}
	var starts []market.Time
	for _, j := range jobs {
		starts = append(starts, j.start)
	}
	return starts
}

func playQueue(t *rapid.T, name string, jobs []job, resources ...market.Resource) []market.Time {
	var own []*market.Resource
	for i := range resources {
		own = append(own, &resources[i])
	}
	pools := batch.NewPools(own)
	queue, again, clock := batch.Disciplines[name](pools), market.Never, market.Time(0)
	vacate := map[*job]func(){}
	dispatch := func(now market.Time) { clock = now; again = queue.Dispatch(now) }
	return play(jobs, func(j *job, now market.Time) {
		j.onStart = func(p *batch.Pool) {
			if !p.Lot(clock).Free.Holds(j.Needs()) || !p.Resource().OfType(j.Type) || j.start >= 0 {
				t.Fatalf("job %d cannot start there at %d", j.ID, clock)
			}
			booking := p.Occupy(&j.Job, clock)
			j.start, vacate[j] = clock, func() { p.Vacate(booking, j.start+j.runtime) }
		}
		queue.Add(&batch.Waiting{Claim: market.Claim{Job: &j.Job}, Owner: j})
		dispatch(now)
	}, func(j *job, now market.Time) {
		vacate[j]()
		dispatch(now)
	}, func(now market.Time) {
		if now == again {
			dispatch(now)
		}
	})
}

// freeAt is what is free at time t if the running jobs end as estimated.
func freeAt(jobs []job, t market.Time) market.Capacity {
	free := machine.Capacity()
	for _, j := range jobs {
		if j.running() && j.estimatedEnd() > t {
			free = free.Minus(j.Needs())
		}
	}
	return free
}

// slowInOrder is FCFS or, with backfill, EASY. It works everything out afresh for each decision.
func slowInOrder(jobs []job, key func(*job) market.Time, backfill bool) []market.Time {
	var queue []*job
	pass := func(now market.Time) {
		if backfill && slices.ContainsFunc(jobs, func(j job) bool { return j.running() && j.estimatedEnd() == now }) {
			return // that job's finish is about to bring another pass
		}
		slices.SortStableFunc(queue, func(a, b *job) int { return cmp.Or(cmp.Compare(key(a), key(b)), cmp.Compare(a.ID, b.ID)) })
		for i := 0; i < len(queue) && (i == 0 || backfill); i++ {
			j, shadow := queue[i], now
			for !freeAt(jobs, shadow).Holds(queue[0].Needs()) {
				shadow++
			}
			harmless := i == 0 || now+market.Time(j.Estimate) <= shadow || freeAt(jobs, shadow).Minus(queue[0].Needs()).Holds(j.Needs())
			if freeAt(jobs, -1).Holds(j.Needs()) && harmless {
				j.start, queue, i = now, slices.Delete(queue, i, i+1), -1
			}
		}
	}
	return play(jobs, func(j *job, now market.Time) { queue = append(queue, j); pass(now) }, func(_ *job, now market.Time) { pass(now) }, func(market.Time) {})
}

func slowConservative(jobs []job) []market.Time {
	var queue []*job
	plan := func(j *job, now market.Time) {
		j.planned = now
		for t := now; t < j.planned+market.Time(j.Estimate); t++ {
			free := freeAt(jobs, t)
			for _, other := range queue {
				if other != j && other.planned <= t && t < other.planned+market.Time(other.Estimate) {
					free = free.Minus(other.Needs())
				}
			}
			if !free.Holds(j.Needs()) {
				j.planned = t + 1
			}
		}
	}
	startDue := func(now market.Time) {
		queue = slices.DeleteFunc(queue, func(j *job) bool {
			if j.planned == now && freeAt(jobs, -1).Holds(j.Needs()) {
				j.start = now
			}
			return j.start >= 0
		})
	}
	return play(jobs, func(j *job, now market.Time) {
		plan(j, now)
		queue = append(queue, j)
		startDue(now)
	}, func(_ *job, now market.Time) {
		for _, j := range queue {
			plan(j, now)
		}
		startDue(now)
	}, startDue)
}

func TestQueuesAgreeWithSlowOnes(t *testing.T) {
	arrival := func(*job) market.Time { return 0 }
	slow := map[string]func([]job) []market.Time{
		"fcfs": func(jobs []job) []market.Time { return slowInOrder(jobs, arrival, false) },
		"easy": func(jobs []job) []market.Time { return slowInOrder(jobs, arrival, true) },
		"sjf": func(jobs []job) []market.Time {
			return slowInOrder(jobs, func(j *job) market.Time { return market.Time(j.Estimate) }, true)
		},
		"edf":          func(jobs []job) []market.Time { return slowInOrder(jobs, (*job).DueBy, true) },
		"conservative": slowConservative,
	}
	for name := range batch.Disciplines {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			jobs := drawJobs(t, 0)
			want := slow[name](slices.Clone(jobs))
			if got := playQueue(t, name, jobs, machine); !slices.Equal(got, want) {
				t.Fatalf("got  %v\nwant %v", got, want)
			}
		}))
	}
}

func TestQueuesStartEveryJobOnSeveralResourcesDespiteOverruns(t *testing.T) {
	for name := range batch.Disciplines {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			jobs := drawJobs(t, 10)
			for i := range jobs {
				jobs[i].Type = rapid.SampledFrom([]string{"", "x", "y"}).Draw(t, "type")
			}
			x, y, small := machine, machine, market.Resource{Cores: 3, Type: "x"}
			x.Type, y.Type = "x", "y"
			if starts := playQueue(t, name, jobs, small, x, y); slices.Contains(starts, -1) {
				t.Fatalf("a job never started: %v", starts)
			}
		}))
	}
}
