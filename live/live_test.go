package live_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/goleak"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	testing.TB
	*live.Grid
}

func newGrid(tb testing.TB, options ...live.Option) fixture {
	tb.Helper()
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	system.EventStream.Subscribe(func(event any) {
		if dead, ok := event.(*actor.DeadLetterEvent); ok {
			tb.Errorf("a %T became a dead letter", dead.Message)
		}
	})
	grid, err := live.New(system, options...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = grid.Close() })
	return fixture{tb, grid}
}

// inBubble runs a test on a fake clock, in which synctest.Wait lets the agents finish talking.
func inBubble(t *testing.T, test func(*testing.T, fixture), options ...live.Option) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newGrid(t, options...)) })
}

func (f fixture) worker(name string, r market.Resource, run live.Func) {
	f.Helper()
	if err := f.AddWorker(name, r, run); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) submit(job market.Job) *live.Job {
	f.Helper()
	j, err := f.Submit(f.Context(), job)
	if err != nil {
		f.Fatal(err)
	}
	return j
}

func (f fixture) wantEnd(j *live.Job, state live.State, want error) {
	f.Helper()
	if _, err := j.Wait(f.Context()); !errors.Is(err, want) || j.Status().State != state {
		f.Fatalf("job %d is %s with error %v; want %s with %v", j.ID(), j.Status().State, err, state, want)
	}
}

// sleep runs for the job's payload, and returns when it started.
func sleep(ctx context.Context, task live.Task) (any, error) {
	start := time.Now()
	select {
	case <-time.After(task.Payload.(time.Duration)):
		return start, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestHighestBidGoesFirst(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		var order []market.JobID
		f.worker("w", market.Resource{Cores: 1}, func(ctx context.Context, task live.Task) (any, error) {
			order = append(order, task.ID)
			return sleep(ctx, task)
		})
		var jobs []*live.Job
		for _, bid := range []market.Rate{1, 2, 5, 3} {
			jobs = append(jobs, f.submit(market.Job{Cores: 1, Bid: bid, Payload: time.Hour}))
			synctest.Wait()
		}
		if err := errors.Join(jobs[1].SetBid(9), jobs[0].SetBid(50)); err != nil {
			t.Fatal(err)
		}
		f.wantEnd(jobs[3], live.Done, nil)
		if want := []market.JobID{1, 2, 3, 4}; !slices.Equal(order, want) {
			t.Errorf("ran %v, want %v", order, want)
		}
		// Each pays the best losing bid, and the first's contract stands although its bid rose.
		for i, want := range []market.Money{0, 5 * market.Credit, 3 * market.Credit, 0} {
			if got := jobs[i].Status().Price; got != want {
				t.Errorf("job %d paid %v, want %v", i+1, got, want)
			}
		}
	})
}

func TestUnservableJobSaysWhyAndStartsWhenAWorkerComes(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("cpu", market.Resource{Cores: 4}, sleep)
		gpu, plain := f.submit(market.Job{Cores: 1, GPUs: 2, Payload: time.Second}), f.submit(market.Job{Cores: 4, Payload: time.Second})
		f.wantEnd(plain, live.Done, nil)
		if s := gpu.Status(); s.State != live.Waiting || s.Reason != "no suitable resource has 2 GPUs" {
			t.Fatalf("status is %+v", s)
		}
		f.worker("gpu", market.Resource{Cores: 1, GPUs: 2}, sleep)
		f.wantEnd(gpu, live.Done, nil)
	})
}

func TestWideJobStartsBehindAStreamOfJobsOfUnknownLength(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 4}, sleep)
		var wide *live.Job
		for i := range 100 {
			f.submit(market.Job{Cores: 1, Payload: 3 * time.Second})
			if i == 10 {
				wide = f.submit(market.Job{Cores: 4, Payload: time.Second})
			}
			time.Sleep(time.Second)
			if i == 16 && wide.Status().State != live.Done {
				t.Fatal("the wide job is starving")
			}
		}
	})
}

func TestRetriesAreOptIn(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		flaky := errors.New("flaky")
		f.worker("w", market.Resource{Cores: 1}, func(_ context.Context, task live.Task) (any, error) {
			if task.Attempt < 3 {
				return nil, flaky
			}
			return "third time", nil
		})
		for retries, want := range []error{flaky, flaky, nil, nil} {
			j := f.submit(market.Job{Cores: 1, Retries: retries})
			if _, err := j.Wait(t.Context()); !errors.Is(err, want) || j.Status().Attempts != min(retries+1, 3) {
				t.Errorf("with %d retries: error %v after %d attempts", retries, err, j.Status().Attempts)
			}
		}
	})
}

func TestCancel(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 1}, sleep)
		running, waiting := f.submit(market.Job{Cores: 1, Retries: 5, Payload: time.Hour}), f.submit(market.Job{Cores: 1, Payload: time.Hour})
		parked, last := f.submit(market.Job{Cores: 9}), f.submit(market.Job{Cores: 1, Payload: time.Second})
		synctest.Wait()
		for _, j := range []*live.Job{waiting, parked, running} {
			j.Cancel()
			f.wantEnd(j, live.Cancelled, live.ErrCancelled)
		}
		f.wantEnd(last, live.Done, nil)
		last.Cancel()
		f.wantEnd(last, live.Done, nil)
		if waiting.Status().Attempts != 0 || running.Status().Attempts != 1 {
			t.Errorf("cancelled jobs ran again: %+v, %+v", waiting.Status(), running.Status())
		}
	})
}

func TestPatience(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		start := time.Now()
		f.wantEnd(f.submit(market.Job{Cores: 1, Patience: time.Minute}), live.Failed, live.ErrExpired)
		if waited := time.Since(start).Round(time.Second); waited != time.Minute {
			t.Errorf("gave up after %v", waited)
		}
	})
}

func TestAnExpiredJobSaysWhyItWaited(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 1}, sleep)
		_, err := f.submit(market.Job{Cores: 9, Patience: time.Minute}).Wait(t.Context())
		if !errors.Is(err, live.ErrExpired) || !strings.Contains(err.Error(), "has 9 cores") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTwoGridsShareASystem(t *testing.T) {
	system := actor.NewActorSystem()
	var grids [2]fixture
	for i := range grids {
		grid, err := live.New(system)
		if err != nil {
			t.Fatal(err)
		}
		defer grid.Close()
		grids[i] = fixture{t, grid}
		grids[i].worker("w", market.Resource{Cores: 1}, sleep)
	}
	long := grids[0].submit(market.Job{Cores: 1, Payload: time.Hour})
	if err := grids[0].Close(); err != nil {
		t.Fatal(err)
	}
	grids[0].wantEnd(long, live.Cancelled, live.ErrClosed)
	grids[1].wantEnd(grids[1].submit(market.Job{Cores: 1, Payload: time.Nanosecond}), live.Done, nil)
}

func TestDrain(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 1}, sleep)
		first, second := f.submit(market.Job{Cores: 1, Payload: time.Hour}), f.submit(market.Job{Cores: 1, Payload: time.Hour})
		synctest.Wait()
		soon, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := f.DrainWorker(soon, "w"); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("draining a busy worker: %v", err)
		}
		if err := f.DrainWorker(t.Context(), "w"); err != nil {
			t.Fatal(err)
		}
		f.wantEnd(first, live.Done, nil)
		if s := second.Status(); s.State != live.Waiting || s.Reason != "no resource is on offer" {
			t.Fatalf("status is %+v", s)
		}
		if err := f.DrainWorker(t.Context(), "w"); !errors.Is(err, live.ErrUnknownWorker) {
			t.Errorf("draining it again: %v", err)
		}
		f.worker("w", market.Resource{Cores: 1}, sleep)
		f.wantEnd(second, live.Done, nil)
	})
}

func TestBacklogIsBounded(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 1}, sleep)
		job := market.Job{Cores: 1, Payload: time.Hour}
		first, _ := f.submit(job), f.submit(job)
		soon, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := f.Submit(soon, job); !errors.Is(err, live.ErrBacklogFull) || !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a third job: %v", err)
		}
		if f.submit(job); first.Status().State != live.Done {
			t.Error("a third job got in before the first had ended")
		}
	}, live.WithBacklog(2))
}

func TestCloseEndsEveryJob(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.worker("w", market.Resource{Cores: 1}, sleep)
		f.worker("stubborn", market.Resource{Type: "x", Cores: 1, Cost: 1}, func(context.Context, live.Task) (any, error) {
			time.Sleep(time.Minute)
			return "kept", nil
		})
		stubborn := f.submit(market.Job{Type: "x", Cores: 1})
		running, waiting := f.submit(market.Job{Cores: 1, Payload: time.Hour}), f.submit(market.Job{Cores: 1, Payload: time.Hour})
		synctest.Wait()
		if err := errors.Join(f.Close(), f.Close()); err != nil {
			t.Fatal(err)
		}
		f.wantEnd(stubborn, live.Done, nil)
		f.wantEnd(running, live.Cancelled, live.ErrClosed)
		f.wantEnd(waiting, live.Cancelled, live.ErrClosed)
		waiting.Cancel()
		_, err := f.Submit(t.Context(), market.Job{Cores: 1})
		for _, err := range []error{err, f.AddWorker("late", market.Resource{Cores: 1}, sleep), f.DrainWorker(t.Context(), "w")} {
			if !errors.Is(err, live.ErrClosed) {
				t.Errorf("after Close: %v", err)
			}
		}
	})
}

func TestPanicInAFunctionFailsOnlyItsJob(t *testing.T) {
	f := newGrid(t)
	f.worker("w", market.Resource{Cores: 1}, sleep)
	f.wantEnd(f.submit(market.Job{Cores: 1, Payload: "not a duration"}), live.Failed, live.ErrPanic)
	f.wantEnd(f.submit(market.Job{Cores: 1, Payload: time.Nanosecond}), live.Done, nil)
}

func TestPanicInAPolicyClosesTheGrid(t *testing.T) {
	policy := agents.Policies["hybrid"]
	policy.Order = func(*market.Job, market.Rate) float64 { panic("bad order") }
	f := newGrid(t, live.WithPolicy(policy))
	f.wantEnd(f.submit(market.Job{Cores: 1}), live.Cancelled, live.ErrPanic)
	if err := f.Close(); err == nil || !strings.Contains(err.Error(), "bad order") {
		t.Errorf("Close returned %v", err)
	}
}

func TestInvalidArguments(t *testing.T) {
	f := newGrid(t)
	f.worker("w", market.Resource{Cores: 1}, sleep)
	if err := f.AddWorker("w", market.Resource{Cores: 1}, sleep); !errors.Is(err, live.ErrWorkerExists) {
		t.Errorf("the same name twice: %v", err)
	}
	submit := func(j market.Job) error { _, err := f.Submit(t.Context(), j); return err }
	system := actor.NewActorSystem()
	open := func(o live.Option) error { _, err := live.New(system, o); return err }
	rules := func(spoil func(*agents.Rules)) error {
		r := agents.DefaultRules()
		spoil(&r)
		return open(live.WithRules(r))
	}
	_, noSystem := live.New(nil)
	for i, err := range []error{
		submit(market.Job{}), submit(market.Job{Cores: 1, Memory: -1}), submit(market.Job{Cores: 1, Bid: market.Rate(math.NaN())}),
		f.AddWorker("a", market.Resource{}, sleep), f.AddWorker("b", market.Resource{Cores: 1}, nil),
		f.AddWorker("c", market.Resource{Cores: 1, Speed: -1}, sleep),
		open(live.WithBacklog(0)), open(live.WithPolicy(agents.Policies["local"])), open(live.WithRules(agents.Rules{})),
		rules(func(r *agents.Rules) { r.Period = 0 }), rules(func(r *agents.Rules) { r.Threshold = math.NaN() }),
		rules(func(r *agents.Rules) { r.FairTurns = -1 }), rules(func(r *agents.Rules) { r.Auction, r.Step = agents.Dutch, 0 }),
		rules(func(r *agents.Rules) { r.Auction = 9 }),
		submit(market.Job{Cores: 1, Input: -1}), submit(market.Job{Cores: 1, Deadline: -1}), noSystem,
	} {
		if !errors.Is(err, live.ErrInvalid) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

// meter is a worker's function that checks that it is never given more than the worker has.
type meter struct {
	mu      sync.Mutex
	left    market.Capacity
	devices map[int]bool
	runs    *sync.Map
}

func (m *meter) run(_ context.Context, task live.Task) (any, error) {
	_, twice := m.runs.LoadOrStore(task.ID, true)
	m.mu.Lock()
	clash := twice || !m.left.Holds(task.Needs()) || len(task.Devices) != task.GPUs
	m.left = m.left.Minus(task.Needs())
	for _, d := range task.Devices {
		clash, m.devices[d] = clash || m.devices[d], true
	}
	m.mu.Unlock()
	time.Sleep(time.Duration(task.ID%4) * 20 * time.Microsecond)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.left = m.left.Plus(task.Needs())
	for _, d := range task.Devices {
		m.devices[d] = false
	}
	if clash {
		return nil, errors.New("overbooked, or run twice")
	}
	return task.Payload, nil
}

func TestBusyGridNeverOverbooks(t *testing.T) {
	for _, policy := range []string{"hybrid", "tender", "auction", "fifo", "backfill"} {
		t.Run(policy, func(t *testing.T) {
			f := newGrid(t, live.WithPolicy(agents.Policies[policy]), live.WithBacklog(200))
			var runs sync.Map
			add := func(i int) {
				r := market.Resource{Cores: 4 + i%5, Memory: 16, GPUs: 2, Cost: market.Rate(i % 3)}
				if err := f.AddWorker(fmt.Sprint(i), r, (&meter{left: r.Capacity(), devices: map[int]bool{}, runs: &runs}).run); err != nil {
					t.Error(err)
				}
			}
			for i := range 4 {
				add(i)
			}
			var users sync.WaitGroup
			users.Go(func() {
				for i := range 20 {
					add(i + 4)
					if err := f.DrainWorker(t.Context(), fmt.Sprint(i)); err != nil {
						t.Error(err)
					}
				}
			})
			var done atomic.Int64
			for user := range 3 {
				users.Go(func() { done.Add(submitRandomJobs(f, rand.New(rand.NewPCG(1, uint64(user))))) })
			}
			if users.Wait(); done.Load() < 1000 {
				t.Errorf("only %d jobs were done", done.Load())
			}
		})
	}
}

func submitRandomJobs(f fixture, r *rand.Rand) (done int64) {
	var jobs []*live.Job
	for i := range 500 {
		j, err := f.Submit(f.Context(), market.Job{
			Cores: 1 + r.IntN(4), Memory: r.Int64N(10), GPUs: r.IntN(3), Bid: market.Rate(3 + r.IntN(5)),
			Estimate: time.Duration(r.IntN(3)) * time.Millisecond, Payload: i,
		})
		if err != nil {
			f.Error(err)
			return 0
		}
		if jobs = append(jobs, j); r.IntN(10) == 0 {
			jobs[max(0, i-r.IntN(20))].Cancel()
		}
	}
	for i, j := range jobs {
		if result, err := j.Wait(f.Context()); result == i && err == nil {
			done++
		} else if !errors.Is(err, live.ErrCancelled) {
			f.Errorf("job %d gave %v, %v", i, result, err)
		}
	}
	return done
}

func BenchmarkDispatch(b *testing.B) {
	for _, workers := range []int{2, 200} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			f := newGrid(b)
			for i := range workers {
				f.worker(fmt.Sprint(i), market.Resource{Cores: 4}, func(context.Context, live.Task) (any, error) { return 0, nil })
			}
			jobs := make([]*live.Job, b.N)
			b.ResetTimer()
			for i := range jobs {
				jobs[i] = f.submit(market.Job{Cores: 1})
			}
			for _, j := range jobs {
				<-j.Done()
			}
		})
	}
}
