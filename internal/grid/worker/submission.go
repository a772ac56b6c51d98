package worker

// One attempt in Slurm, from its submission until its keeper reports or Slurm says why it cannot.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/keeper"
	"github.com/gridmarket-go/gridmarket/market"
)

type submission struct {
	*slurm.Job
	post keeper.Post
	// yield has a value when the job should go to another worker, if it has not begun.
	yield chan struct{}
	// roomSeen counts the regular reports in a row at which another worker had room for it.
	roomSeen int
	// extended is the end of the lease that its keeper has been given.
	extended market.Time
	// begun is set once its keeper runs.
	begun atomic.Bool
}

const (
	// stopPatience is how long a keeper or Slurm gets to confirm that a job has stopped.
	stopPatience = 10 * time.Second
	// refusalLife is how long the like of a job that Slurm did not start are kept away.
	refusalLife = 5 * time.Minute
	// idleLeases is for how many a suspended job may keep its node.
	idleLeases = 20
)

// withdrawnError is the cause of an attempt's end that is certain never to run.
type withdrawnError struct{ error }

func (c *cluster) submission(contract *market.Contract) *submission {
	return &submission{Job: c.track(contract), post: c.postOf(contract.Attempt()), yield: make(chan struct{}, 1)}
}

// glance is the time between two looks at a job's files.
func (c *cluster) glance() time.Duration {
	return min(time.Second, c.Slurm.Poll, c.terms.Timing.Lease/8)
}

func (r *run) runInSlurm(p *plan) (keeper.Report, error) {
	s := r.slurm
	if r.inherited == nil {
		confinement := jail.Config{Shares: r.Offer.Shares, Private: append(r.Dir.Private(), r.scratch), Unconfined: true, FullPriority: true}
		order := keeper.Order{Spec: p.Spec, Jail: confinement, Patience: idleLeases * r.terms.Timing.Lease, Glance: r.cluster.glance()}
		// A later life resumes only the jobs whose contracts it finds.
		if err := errors.Join(r.contracts.Flush(), s.post.Send(order, p)); err != nil {
			return keeper.Report{}, err
		}
	}
	r.keepInTouch()
	s.Submit(s.post.Log(), s.post.Command(r.cluster.program)...)
	for glance := time.Tick(r.cluster.glance()); ; {
		select {
		case <-glance:
		case record := <-s.Ended():
			return r.interpret(record, p.Spec)
		case <-r.staging.Done():
			return r.stopInSlurm()
		case <-s.yield:
			if s.post.Claim() == nil {
				return r.withdraw("it is better off outside Slurm's queue", max(r.Slurm.Poll, r.terms.Timing.Timeout))
			}
		}
		if r.keepInTouch(); !s.begun.Load() {
			continue
		}
		if report, ok := s.post.Report(); ok && !report.Interrupted {
			s.Release()
			return report, nil
		}
	}
}

// keepInTouch passes the lease on to the keeper, and notes when that has begun.
func (r *run) keepInTouch() {
	s := r.slurm
	r.runs.mu.Lock()
	leaseEnd := r.leaseEnd
	r.runs.mu.Unlock()
	if leaseEnd > s.extended && s.post.Extend(time.Now().Add(leaseEnd.Sub(r.clock.Now()))) == nil {
		s.extended = leaseEnd
	}
	if !s.begun.Load() && s.post.Claimed() {
		s.begun.Store(true)
		s.Started()
		r.reportSoon()
	}
}

// stopInSlurm goes through the shared folder, so that it works while Slurm's controller is down.
func (r *run) stopInSlurm() (keeper.Report, error) {
	s := r.slurm
	if s.post.Claim() == nil {
		return keeper.Report{}, withdrawnError{context.Cause(r.staging)}
	}
	err := s.post.Stop()
	for until := time.Now().Add(stopPatience); err == nil && time.Now().Before(until); time.Sleep(r.cluster.glance()) {
		if report, ok := s.post.Report(); ok {
			s.Release()
			return report, nil
		}
	}
	return keeper.Report{}, errors.New("its node did not confirm that it stopped")
}

// withdraw keeps the like of the job away for a time, or the market would send it straight back.
func (r *run) withdraw(reason string, lasts time.Duration) (keeper.Report, error) {
	r.cluster.queue.Refuse(r.slurm.Request, reason, lasts)
	return keeper.Report{}, withdrawnError{errors.New(reason)}
}

// interpret explains the end of a job by Slurm's record, where its keeper cannot.
func (r *run) interpret(record slurm.Record, spec jail.Spec) (keeper.Report, error) {
	post := r.slurm.post
	if post.Claim() == nil {
		return r.withdraw(r.whyUnbegun(record), refusalLife)
	}
	report, ok := post.Report()
	switch {
	case ok && !report.Interrupted:
		return report, nil
	case record.State == slurm.OutOfMemory:
		report.Exceeded, report.Problem = jail.MemoryLimit, "ran out of the memory that Slurm gave it; ask for more with --memory"
	case record.State == slurm.TimedOut && report.Paused < r.terms.Timing.Lease: // or an outage used up its time
		report.Exceeded, report.Problem = jail.TimeLimit, "ran past Slurm's time limit"
	default:
		return report, fmt.Errorf("it was ended by Slurm (%s)", cmp.Or(record.State, "which no longer has a record of it"))
	}
	report.Fault, report.Code = false, cmp.Or(report.Code, 1)
	report.StdoutBytes, report.StderrBytes = sizeOf(spec.Stdout), sizeOf(spec.Stderr)
	return report, nil
}

func (r *run) whyUnbegun(record slurm.Record) string {
	log, err := os.ReadFile(r.slurm.post.Log())
	switch {
	case record.Node == "":
		return fmt.Sprintf("Slurm would not start such a job (%s)", cmp.Or(record.Refusal(), "it has no record of it"))
	case err != nil:
		return fmt.Sprintf("such a job could not begin on Slurm's node %s (%s), which may not see %s", record.Node, record.State, r.Slurm.Folder)
	}
	return fmt.Sprintf("such a job could not begin on Slurm's node %s (%.300s)", record.Node, cmp.Or(strings.TrimSpace(string(log)), record.State))
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
