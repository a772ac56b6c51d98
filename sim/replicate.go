package sim

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
)

// arm is one of the ways in which an experiment runs each of its instances.
type arm struct {
	policy string
	// deviant names the site that follows the deviation, if any.
	deviant   string
	deviation Deviation
}

// replicator runs every arm on each of a scenario's seeds, on all cores.
type replicator struct {
	scenario *Scenario
	arms     []arm
	progress func(share float64)
	// done gets each replication's results, in the order of the arms. Calls do not overlap, and may
	// come in any order. A replication's jobs are kept only until then.
	done func(replication int, results []*Result) error
}

// replications returns their number, which is 1 if nothing is random.
func (r *replicator) replications() (n int, random bool) {
	s := r.scenario
	if s.Varies() || slices.ContainsFunc(r.arms, func(a arm) bool { return s.drawsAtRandom(agents.Policies[a.policy]) }) {
		return s.Runs, true
	}
	return 1, false
}

func (r *replicator) run(ctx context.Context) error {
	n, _ := r.replications()
	c := crew{arms: r.arms, total: n, progress: r.progress}
	return c.run(ctx, func(yield func(*replication) bool) {
		for i := range n {
			if !yield(&replication{scenario: r.scenario, number: i, done: func(results []*Result) error { return r.done(i, results) }}) {
				return
			}
		}
	})
}

// replication is one seed of a scenario, on which every arm is run.
type replication struct {
	scenario *Scenario
	number   int
	done     func([]*Result) error

	draw    func() (*instance, error)
	results []*Result
	// bytes is about what one of its runs takes.
	bytes int64
}

// crew runs replications on all cores, or on as many as there is memory for. It takes them up one
// by one, so their number costs no memory.
type crew struct {
	arms     []arm
	total    int
	progress func(share float64)

	mu     sync.Mutex // guards the replications' results, and the callbacks
	memory *semaphore.Weighted
}

// shift is one run: an arm of a replication.
type shift struct {
	*replication
	arm int
}

func (c *crew) run(ctx context.Context, replications iter.Seq[*replication]) error {
	limit := int64(min(memoryLimit(), 1<<60))
	c.memory = semaphore.NewWeighted(limit)
	workers := min(runtime.GOMAXPROCS(0), c.total*len(c.arms))
	shifts := make(chan shift, workers)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(unpanicking(func() error {
		defer close(shifts)
		return c.handOut(ctx, replications, limit, shifts)
	}))
	for range workers {
		group.Go(unpanicking(func() error {
			system := virtual.NewSystem()
			for s := range shifts {
				if err := c.work(ctx, system, s); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return group.Wait()
}

func unpanicking(f func() error) func() error {
	return func() (err error) {
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("%w in a simulation: %v", market.ErrPanic, p)
			}
		}()
		return f()
	}
}

// handOut draws the first replication of each scenario itself, to learn its size, and leaves the
// others to whichever worker needs them first.
func (c *crew) handOut(ctx context.Context, replications iter.Seq[*replication], limit int64, shifts chan<- shift) error {
	var current *Scenario
	var laidOut *layout
	var bytes int64
	for rep := range replications {
		first := rep.scenario != current
		if first {
			current, laidOut = rep.scenario, rep.scenario.layout()
		}
		s, l := current, laidOut
		rep.draw = sync.OnceValues(func() (*instance, error) { return s.draw(l, s.Seed+uint64(rep.number)) })
		if first {
			in, err := rep.draw()
			if err != nil {
				return err
			}
			bytes = min(int64(len(in.jobs.Jobs)+1)*bytesPerJob, limit)
		}
		rep.bytes, rep.results = bytes, make([]*Result, len(c.arms))
		for arm := range c.arms {
			if err := c.memory.Acquire(ctx, bytes); err != nil {
				return err
			}
			select {
			case shifts <- shift{rep, arm}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

func (c *crew) work(ctx context.Context, system *actor.ActorSystem, s shift) error {
	defer c.memory.Release(s.bytes)
	if err := ctx.Err(); err != nil {
		return err
	}
	in, err := s.draw()
	if err != nil {
		return err
	}
	result, err := in.run(ctx, system, c.arms[s.arm], Watch{Progress: c.advance})
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.results[s.arm] = result; slices.Contains(s.results, nil) {
		return nil
	}
	return s.done(s.results)
}

func (c *crew) advance(shareOfOneRun float64) {
	if c.progress != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.progress(shareOfOneRun / float64(c.total*len(c.arms)))
	}
}
