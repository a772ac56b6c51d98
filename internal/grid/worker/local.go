package worker

// A worker that runs its jobs on its own machine, where they end with it.

import (
	"errors"
	"os"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/keeper"
)

func (w *worker) openWarden() (err error) {
	w.scratch = w.path("jobs")
	if err := errors.Join(bundle.Remove(w.scratch), os.MkdirAll(w.scratch, 0o700)); err != nil {
		return err
	}
	w.warden, err = jail.Open(jail.Config{Shares: w.Offer.Shares, Private: w.Dir.Private(), Unconfined: len(w.Offer.Users) > 0})
	return err
}

func (w *worker) closeWarden() {
	w.warden.Close()
	_ = bundle.Remove(w.scratch) // the next life tries again
}

func (r *run) runHere(p *plan) (keeper.Report, error) {
	launched := time.Now()
	process := r.launch(p.Spec)
	if process == nil {
		return keeper.Report{}, errStopped
	}
	exit := process.Wait()
	return keeper.Report{Exit: exit, Ran: time.Since(launched) - exit.Paused}, nil
}

// launch starts the attempt's process, unless it has been stopped.
func (r *run) launch(spec jail.Spec) *jail.Process {
	r.runs.mu.Lock()
	defer r.runs.mu.Unlock()
	if r.staging.Err() == nil {
		spec.Lease = max(r.leaseEnd.Sub(r.clock.Now()), 1)
		r.process = r.warden.Start(spec)
	}
	return r.process
}
