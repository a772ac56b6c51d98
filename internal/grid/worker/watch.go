package worker

// A worker watches its machine, tells the hub of it, and takes jobs only while its owner would want it to.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/machine"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/portal"
)

type watch struct {
	meter *machine.Meter
	load  machine.Load
	// calm is when other work was last seen to leave the machine room.
	calm          time.Time
	state         portal.NodeState
	reason        string
	isolated, cut bool
}

const (
	// busyBeats is for how many reports in a row other work must fill the machine, so that a short burst does not count.
	busyBeats = 5
	// leastFreeDisk is left to the owner.
	leastFreeDisk = 256 << 20
)

// look reads the machine, and reports whether the worker's state has changed.
func (w *worker) look() (changed bool) {
	v, now := &w.watch, time.Now()
	if v.load = v.meter.Read(); v.load.OtherCores <= w.Offer.Busy*float64(runtime.NumCPU()) || v.calm.IsZero() {
		v.calm = now
	}
	state, reason, trouble := portal.Paused, "", ""
	if w.cluster != nil {
		trouble = w.cluster.queue.Trouble()
	}
	switch {
	case w.Dir.Has(home.Draining):
		state = portal.Draining
	case !w.Offer.Hours.Open(now):
		reason = "its hours are " + w.Offer.Hours.String()
	case trouble != "":
		reason = trouble
	case w.cluster == nil && now.Sub(v.calm) > busyBeats*work.Beat(w.terms.Timing):
		reason = "its machine is busy with other work"
	case v.load.FreeDisk < leastFreeDisk:
		reason = "its disk has less than " + humanize.IBytes(leastFreeDisk) + " free"
	default:
		state = portal.Online
	}
	changed = state != v.state || reason != v.reason
	if changed && state != portal.Online {
		w.Logger.Info().Str("reason", cmp.Or(reason, string(state))).Msg("taking no jobs")
	} else if changed && v.state != "" {
		w.Logger.Info().Msg("taking jobs again")
	}
	v.state, v.reason = state, reason
	return changed
}

func (w *worker) status() work.Status {
	o, v := &w.Offer, &w.watch
	jobs, cores := w.runs.use()
	status := work.Status{Version: work.Version, Life: w.life, Node: portal.Node{
		Jobs: jobs, UsedCores: cores, State: v.state, Reason: v.reason, Cores: o.Cores, Memory: o.Memory, GPUs: o.GPUs, Price: float64(o.Price), Hours: o.Hours.String(),
		Shares: o.resource().Shares, Users: o.Users, Isolated: v.isolated, Load: v.load.BusyCores, FreeMemory: v.load.FreeMemory, FreeDisk: v.load.FreeDisk,
	}}
	if w.cluster != nil {
		w.cluster.describe(&status.Node)
		status.Queued = w.cluster.queued()
	}
	return status
}

// greetHub waits for the hub, and takes its time and terms.
func (w *worker) greetHub() error {
	w.watch = watch{meter: machine.NewMeter(w.scratch), isolated: jail.Check() == nil}
	w.look()
	status := w.status()
	status.Started = true
	for _, fact := range w.contracts.Facts() {
		status.Holds = append(status.Holds, fact.(agents.ContractFact).Contract.Attempt())
	}
	return w.hub.Persist(w.ctx, func() error {
		w.terms = work.Terms{}
		err := w.hub.Call(w.ctx, http.MethodPost, "/worker/status", status, &w.terms)
		w.noteContact(err)
		if err == nil {
			w.clock.Set(w.terms.Now)
		}
		return err
	})
}

func (w *worker) noteContact(err error) {
	switch was := w.watch.cut; {
	case w.ctx.Err() != nil || errors.Is(err, portal.ErrUnauthorized):
	case err != nil && !was:
		w.Logger.Warn().Err(err).Msg("waiting for the hub")
	case err == nil && was:
		w.Logger.Info().Msg("the hub answers again")
	}
	w.watch.cut = err != nil
}

// keepWatch returns when the worker is to stop.
func (w *worker) keepWatch() {
	var wardenFailed <-chan struct{}
	if w.warden != nil {
		wardenFailed = w.warden.Failed()
	}
	for tick := time.Tick(work.Beat(w.terms.Timing)); ; {
		regular := false
		select {
		case <-w.ctx.Done():
			return
		case <-wardenFailed:
			w.stop(fmt.Errorf("the process that runs jobs has died; %w", errRestart))
			return
		case <-tick:
			regular = true
		case <-w.news:
		}
		if w.look() {
			w.manager.Tell(agents.Pause(w.watch.state != portal.Online))
		}
		w.orders.evict(time.Now().Add(-orderLife))
		if err := w.report(); errors.Is(err, errRestart) || errors.Is(err, portal.ErrUnauthorized) || errors.Is(err, portal.ErrConflict) {
			w.stop(err)
		} else if err == nil && regular && w.cluster != nil {
			w.cluster.yieldToIdleWorkers()
		}
	}
}

func (w *worker) reportSoon() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

func (w *worker) report() error {
	patience := max(w.terms.Timing.Lease/4, time.Second)
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	var terms work.Terms
	asked := w.clock.Now()
	err := w.hub.Call(ctx, http.MethodPost, "/worker/status", w.status(), &terms)
	if w.noteContact(err); err != nil {
		return err
	}
	// The hub read its clock between the question and the answer. The worker's may lag it, but must not lead.
	switch now, lead := w.clock.Now(), asked.Sub(terms.Now); {
	case !terms.SameAs(&w.terms) || lead > patience:
		return fmt.Errorf("the hub has changed its lease or its NATS servers, or set its clock back; %w", errRestart)
	case terms.Now > now:
		w.clock.Set(terms.Now)
	case lead > 0:
		w.clock.Set(now.Add(-lead))
	}
	return nil
}
