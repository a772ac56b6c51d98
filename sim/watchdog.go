package sim

// The end of a run, and the checks that every run must pass.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// ErrInvariant reports that the agents broke a rule that they must keep whatever fails.
var ErrInvariant = errors.New("a fault in gridmarket")

func (r *run) brokenf(format string, args ...any) error {
	return fmt.Errorf("%w: %s, at %.3f s under policy %s with seed %d", ErrInvariant, fmt.Sprintf(format, args...), r.world.Now().Seconds(), r.arm.policy, r.instance.seed)
}

// endless reports whether there is upkeep, so that the events never run out.
func (r *run) endless() bool { return r.timing.Lease > 0 || r.hasOverlay() }

// play runs until every job has ended, or nothing more can happen.
func (r *run) play() error {
	if r.endless() {
		r.watchdog = watchdog{run: r}
		r.watchdog.Happen()
	}
	err := r.world.Run()
	if err == nil && r.ended < len(r.records) && !r.endless() {
		r.closeMarkets()
		err = r.world.Run()
	}
	switch err = cmp.Or(err, r.ledger.Err()); {
	case errors.Is(err, virtual.ErrEndOfTime), errors.Is(err, market.ErrOverflow):
		return &ScenarioError{"workloads", err}
	case err != nil:
		return err
	case r.ended < len(r.records):
		return r.brokenf("%d jobs never ended", len(r.records)-r.ended)
	}
	return r.audit()
}

func (r *run) closeMarkets() {
	for _, g := range r.groups {
		if g.coordinator != nil {
			r.world.Tell(g.coordinator, agents.CloseMarket{})
		}
	}
}

// audit wants each seller paid once for each job that it ran, and no money made, lost or left held.
func (r *run) audit() error {
	var sum, earned, paid market.Money
	for a := range r.ledger.Accounts() {
		if sum += a.Balance(); a.Kind == market.Earnings {
			earned += a.Balance()
		} else if (a.Kind == market.Pledged || a.Kind == market.Escrow) && a.Balance() != 0 && !r.watchdog.abandoned {
			return r.brokenf("%v credits are still held for %s", a.Balance(), a.Owner)
		}
	}
	for i := range r.records {
		paid += r.records[i].price
	}
	if sum != 0 || earned != paid {
		return r.brokenf("jobs cost %v credits, sellers earned %v, and the accounts add up to %v", paid, earned, sum)
	}
	return nil
}

// watchdog looks in on a run that has upkeep: to audit the managers, and to end it when no job can progress.
type watchdog struct {
	*run
	// progress counts the submissions, starts and ends up to quietSince.
	progress   int
	quietSince market.Time
	closed     bool
	// abandoned says that some jobs were ended without their brokers.
	abandoned bool
}

// patience is how long the grid may stand still before its waiting jobs are taken to be beyond help.
func (w *watchdog) patience() time.Duration {
	longest := max(time.Hour, 10*w.timing.Lease, w.instance.Rules.Balancing.Period*time.Duration(w.instance.Rules.Attempts+1))
	if w.learners {
		return max(longest, 1000*min(w.instance.Rules.Period, workload.Horizon/1000))
	}
	return longest
}

func (w *watchdog) Happen() {
	now, unfunded := w.world.Now(), false
	for i := range w.sites {
		if s := &w.sites[i]; s.outages == 0 {
			unfunded = unfunded || s.buyer.AwaitsAllowance()
			if err := s.manager.Audit(); err != nil {
				w.world.Stop(w.brokenf("%v", err))
			}
		}
	}
	// An outage that was under way, or is still to come just once, may be what the jobs wait for.
	awaited := slices.ContainsFunc(w.troubles, func(t *trouble) bool {
		return t.next != market.Never && (t.MTBF == 0 || t.Until > 0 || t.active && t.since <= w.quietSince)
	})
	if progress := w.ended + w.starts; progress != w.progress || w.running > 0 || w.streamsOpen > 0 || awaited || unfunded {
		w.progress, w.quietSince = progress, now
	}
	switch {
	case w.ended == len(w.records):
		w.world.Stop(nil)
	case now.Sub(w.quietSince) < w.patience():
	case !w.closed:
		w.closed, w.quietSince = true, now
	default:
		w.giveUp()
	}
	if w.closed { // each time, as a coordinator that crashes forgets it
		w.closeMarkets()
	}
	w.world.LastAt(now.Add(time.Minute), w)
}

// giveUp ends the jobs that a lasting failure has stranded. With no such failure, none may be left.
func (w *watchdog) giveUp() {
	w.world.Stop(nil)
	if !slices.ContainsFunc(w.troubles, func(t *trouble) bool { return t.active || t.next != market.Never }) {
		return
	}
	w.abandoned = true
	for i := range w.records {
		if j := &w.jobs[i]; w.records[i].outcome == 0 {
			at := max(j.Submitted, w.records[i].finish)
			w.record(&agents.Receipt{Job: &j.Job, Outcome: market.Lost, Reason: "stranded by a failure that did not end", Handling: market.Handling{TakenUp: at, Answered: at}})
		}
	}
}
