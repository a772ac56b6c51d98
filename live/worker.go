package live

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
)

// Func runs one task, on a goroutine of its own. Its context ends when the job is cancelled or the
// grid is closed. The task keeps its cores until the function returns.
type Func func(ctx context.Context, task Task) (result any, err error)

// Task is one attempt at a job.
type Task struct {
	market.Job
	// Worker is the name that was given to [Grid.AddWorker].
	Worker string
	// Attempt counts from 1.
	Attempt int
	// Devices numbers, from 0, those of the worker's GPUs that the task has to itself.
	Devices []int
}

// maxGPUs is far above any machine's, and keeps a mistyped number from filling the memory.
const maxGPUs = 1 << 16

// worker is the back end of one manager.
type worker struct {
	grid    *Grid
	name    string
	run     Func
	manager *Host
	drain   sync.Once
	drained chan struct{}

	// These are guarded by the grid's lock.
	freeDevices []int
	cancels     map[market.Attempt]context.CancelFunc
}

// AddWorker puts a resource on the market, whose jobs are run by calling run.
func (g *Grid) AddWorker(name string, resource market.Resource, run Func) error {
	switch {
	case name == "" || run == nil || resource.Cores < 1:
		return fmt.Errorf("%w: a worker needs a name, a function and at least one core", ErrInvalid)
	case resource.Memory < 0 || resource.GPUs < 0 || !validRate(resource.Cost) || !validRate(market.Rate(resource.Speed)):
		return fmt.Errorf("%w: a worker's memory, GPUs, speed and cost must be finite and not negative", ErrInvalid)
	case resource.GPUs > maxGPUs || resource.Cores > math.MaxInt32:
		return fmt.Errorf("%w: a worker can have at most %d GPUs and %d cores", ErrInvalid, maxGPUs, math.MaxInt32)
	}
	w := &worker{grid: g, name: name, run: run, drained: make(chan struct{}), cancels: map[market.Attempt]context.CancelFunc{}}
	for device := range resource.GPUs {
		w.freeDevices = append(w.freeDevices, device)
	}
	return g.whileOpen(func() error {
		if g.workers[name] != nil {
			return fmt.Errorf("%w: %q", ErrWorkerExists, name)
		}
		w.manager = g.node.NewHost("manager@" + name).Start(func(id agents.Identity) actor.Actor {
			return agents.NewManager(id, agents.Site{
				Resources: []*market.Resource{&resource}, Backend: w, Coordinator: &g.coordinator.Agent,
				Traders: []market.Trader{g.newTrader(g.asking, market.Seller)},
			})
		})
		g.workers[name], g.managers = w, append(g.managers, w.manager)
		return nil
	})
}

// DrainWorker takes a worker off the market, and waits until its running tasks have returned. Its
// name is then free again. If ctx ends first, the worker goes on draining.
func (g *Grid) DrainWorker(ctx context.Context, name string) error {
	var w *worker
	if err := g.whileOpen(func() error {
		if w = g.workers[name]; w == nil {
			return fmt.Errorf("%w: %q", ErrUnknownWorker, name)
		}
		w.drain.Do(func() { w.manager.Tell(&agents.Drain{Done: sync.OnceFunc(w.retire)}) })
		return nil
	}); err != nil {
		return err
	}
	select {
	case <-w.drained:
		return nil
	case <-g.ctx.Done():
		return context.Cause(g.ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *worker) retire() {
	w.grid.mu.Lock()
	defer w.grid.mu.Unlock()
	delete(w.grid.workers, w.name)
	w.run = nil
	close(w.drained)
}

// returns is what a worker's function returned.
type returns struct {
	result any
	err    error
}

func (w *worker) Start(c *market.Contract) {
	g := w.grid
	g.mu.Lock()
	defer g.mu.Unlock()
	j := g.jobs[c.Job.ID]
	if j.ctx.Err() != nil || g.ctx.Err() != nil {
		w.manager.Tell(&agents.Finished{Attempt: c.Attempt(), Outcome: market.Cancelled})
		return
	}
	j.status = Status{State: Running, Worker: w.name, Attempts: c.Number}
	devices := slices.Clone(w.freeDevices[:c.Job.GPUs])
	w.freeDevices = slices.Delete(w.freeDevices, 0, len(devices))
	ctx, cancel := context.WithCancel(j.ctx)
	w.cancels[c.Attempt()] = cancel
	run, task := w.run, Task{Job: *c.Job, Worker: w.name, Attempt: c.Number, Devices: slices.Clone(devices)}
	g.tasks.Go(func() {
		w.log(zerolog.DebugLevel, c).Msg("an attempt started")
		returned := returns{err: errors.New("the worker's function called runtime.Goexit")}
		defer func() {
			if p := recover(); p != nil {
				returned.err = fmt.Errorf("%w in worker %s: %v\n%s", ErrPanic, w.name, p, debug.Stack())
			}
			if returned.err != nil && ctx.Err() == nil {
				w.log(zerolog.WarnLevel, c).Err(returned.err).Msg("an attempt failed")
			}
			w.finish(j, c, devices, returned)
		}()
		returned.result, returned.err = run(ctx, task)
	})
}

func (w *worker) log(level zerolog.Level, c *market.Contract) *zerolog.Event {
	return w.grid.logger.WithLevel(level).Uint64("job", uint64(c.Job.ID)).Int("attempt", c.Number).Str("worker", w.name)
}

func (w *worker) finish(j *Job, c *market.Contract, devices []int, returned returns) {
	w.grid.mu.Lock()
	defer w.grid.mu.Unlock()
	w.cancels[c.Attempt()]()
	delete(w.cancels, c.Attempt())
	w.freeDevices = append(w.freeDevices, devices...)
	slices.Sort(w.freeDevices)
	outcome := market.Failed
	switch {
	case returned.err == nil:
		outcome = market.Completed
	case j.ctx.Err() != nil:
		outcome = market.Cancelled
	case c.Number <= c.Job.Retries:
		j.status.State = Waiting
	}
	w.manager.Tell(&agents.Finished{Attempt: c.Attempt(), Outcome: outcome, Output: returned})
}

func (w *worker) Stop(c *market.Contract) {
	w.grid.mu.Lock()
	defer w.grid.mu.Unlock()
	if cancel := w.cancels[c.Attempt()]; cancel != nil {
		cancel()
	}
}
