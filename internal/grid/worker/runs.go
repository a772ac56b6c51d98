package worker

// The manager's back end: the attempts that are under way.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
)

type runs struct {
	mu        sync.Mutex
	byAttempt map[market.Attempt]*run
	// firstLease is that of the attempt that is about to start.
	firstLease market.Time
	// devices are the GPUs in use.
	devices  []int
	stopping bool
	active   sync.WaitGroup
	// closed is set once the manager is to hear no more.
	closed atomic.Bool
}

// run is one attempt.
type run struct {
	*worker
	contract *market.Contract
	attempt  market.Attempt
	started  time.Time
	devices  []int
	berth    *berth
	// slurm is set in a cluster, and inherited for an attempt that an earlier life submitted there.
	slurm     *submission
	inherited *plan
	// staging ends when the attempt is stopped, and with that all that comes before its process.
	staging context.Context
	halt    context.CancelCauseFunc

	// These are guarded by the lock of all runs.
	leaseEnd market.Time
	process  *jail.Process
}

var (
	errStopped = errors.New("the job was stopped")
	errParting = errors.New("the worker was stopped")
)

// Lease implements agents.Suspender.
func (w *worker) Lease(c *market.Contract, until market.Time) {
	w.runs.mu.Lock()
	defer w.runs.mu.Unlock()
	if r := w.runs.byAttempt[c.Attempt()]; r == nil {
		w.runs.firstLease = until
	} else if r.leaseEnd = until; r.process != nil {
		r.process.Extend(until.Sub(w.clock.Now()))
	}
}

// Start implements agents.Backend.
func (w *worker) Start(c *market.Contract) { w.begin(&run{contract: c, started: time.Now()}) }

func (w *worker) begin(r *run) {
	all := &w.runs
	all.mu.Lock()
	defer all.mu.Unlock()
	r.worker, r.attempt, r.leaseEnd = w, r.contract.Attempt(), all.firstLease
	if all.stopping {
		if r.slurm != nil {
			r.slurm.Cancel()
		}
		r.report(lost(errParting), 0)
		return
	}
	r.staging, r.halt = context.WithCancelCause(context.Background())
	for device := 0; len(r.devices) < r.contract.Job.GPUs; device++ {
		if !slices.Contains(all.devices, device) {
			r.devices, all.devices = append(r.devices, device), append(all.devices, device)
		}
	}
	if all.byAttempt == nil {
		all.byAttempt = map[market.Attempt]*run{}
	}
	all.byAttempt[r.attempt] = r
	all.active.Go(r.perform)
}

// Stop implements agents.Backend.
func (w *worker) Stop(c *market.Contract) {
	w.runs.mu.Lock()
	defer w.runs.mu.Unlock()
	if r := w.runs.byAttempt[c.Attempt()]; r != nil {
		r.end(errStopped)
	}
}

func (r *run) end(cause error) {
	if r.halt(cause); r.process != nil {
		r.process.Stop()
	}
}

func (all *runs) release(r *run) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byAttempt, r.attempt)
	all.devices = slices.DeleteFunc(all.devices, func(device int) bool { return slices.Contains(r.devices, device) })
}

// use returns the number of attempts, and the cores that they have.
func (all *runs) use() (attempts, cores int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.byAttempt {
		cores += r.contract.Job.Cores
	}
	return len(all.byAttempt), cores
}

func (all *runs) stopAll() {
	all.mu.Lock()
	all.stopping = true
	for _, r := range all.byAttempt {
		r.end(errParting)
	}
	all.mu.Unlock()
	all.active.Wait()
}

// readLog returns what a running attempt has printed from some offset on, or the first chunk of that.
func (w *worker) readLog(question []byte) []byte {
	var q work.LogQuery
	if json.Unmarshal(question, &q) != nil || q.Stream != work.Stdout && q.Stream != work.Stderr {
		return nil
	}
	file, err := os.Open(w.pathOf(q.Attempt, q.Stream))
	if err != nil {
		return nil
	}
	defer file.Close()
	chunk, _ := io.ReadAll(io.NewSectionReader(file, q.Offset, work.LogChunk))
	return chunk
}
