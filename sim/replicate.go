package sim

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/errgroup"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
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

	mu      sync.Mutex // guards next, the replications' results, and the callbacks
	next    int
	pending []replication
}

type replication struct {
	draw    func() (*instance, error)
	results []*Result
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
	layout := r.scenario.layout()
	r.pending = make([]replication, n)
	for i := range r.pending {
		r.pending[i].draw = sync.OnceValues(func() (*instance, error) { return r.scenario.draw(layout, r.scenario.Seed+uint64(i)) })
	}
	first, err := r.pending[0].draw()
	if err != nil {
		return err
	}
	fitInMemory := memoryLimit() / float64((len(first.jobs.Jobs)+1)*bytesPerJob)
	group, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), n*len(r.arms), max(int(fitInMemory), 1)) {
		group.Go(func() (err error) {
			defer func() {
				if p := recover(); p != nil {
					err = fmt.Errorf("a simulation panicked: %v", p)
				}
			}()
			system := virtual.NewSystem()
			for more := true; more && err == nil; {
				more, err = r.runNext(ctx, system)
			}
			return err
		})
	}
	return group.Wait()
}

func (r *replicator) runNext(ctx context.Context, system *actor.ActorSystem) (more bool, err error) {
	r.mu.Lock()
	number, arm := r.next/len(r.arms), r.next%len(r.arms)
	r.next++
	r.mu.Unlock()
	if number >= len(r.pending) || ctx.Err() != nil {
		return false, ctx.Err()
	}
	rep := &r.pending[number]
	in, err := rep.draw()
	if err != nil {
		return false, err
	}
	result, err := in.run(ctx, system, r.arms[arm], Watch{Progress: r.advance})
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if rep.results == nil {
		rep.results = make([]*Result, len(r.arms))
	}
	if rep.results[arm] = result; slices.Contains(rep.results, nil) {
		return true, nil
	}
	defer func() { *rep = replication{} }()
	return true, r.done(number, rep.results)
}

func (r *replicator) advance(shareOfOneRun float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progress != nil {
		r.progress(shareOfOneRun / float64(len(r.pending)*len(r.arms)))
	}
}
