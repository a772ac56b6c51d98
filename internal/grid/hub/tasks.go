package hub

// The steps in a task's life, each of which is queued for the store. Their callers hold the lock.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

func dealOf(worker string, award *protocols.Award) portal.Deal {
	contract := award.Contract
	return portal.Deal{
		Attempt: contract.Number, At: dateOf(contract.Handling.Answered), Node: worker, Mechanism: contract.Mechanism.String(),
		Supply: award.Counted.Supply, Demand: award.Counted.Demand, Sellers: award.Counted.Sellers,
		Ask: float64(award.Ask), Bid: float64(award.Bid), Price: float64(contract.Price),
	}
}

// makeDeal has a deal stored. It is never sent if that takes until its lease has ended.
func (h *Hub) makeDeal(t *task, with *member, deal portal.Deal, leaseEnd market.Time) {
	t.place(with)
	t.State, t.Reason, t.Attempt, t.Node, t.Started = portal.Running, "", deal.Attempt, deal.Node, market.Time(deal.At.UnixNano())
	t.Deals = append(t.Deals, deal)
	t.Runs = len(t.Deals)
	h.store.Queue(store.Update{Task: t.FullTask}, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if t.at != nil && t.Attempt == deal.Attempt && h.clock.Now() < leaseEnd {
			t.sent = true
		}
	})
}

// undoDeal makes a task wait again. A deal under which it may have run stays on its record.
func (h *Hub) undoDeal(t *task, mayHaveRun bool) {
	if t.at == nil {
		return
	}
	if mayHaveRun {
		h.loseDeal(t)
	} else if t.Deals, t.Node = t.Deals[:len(t.Deals)-1], ""; len(t.Deals) > 0 {
		t.Node = t.deal().Node
	}
	t.place(nil)
	t.State, t.Started, t.Runs = portal.Waiting, 0, len(t.Deals)
	h.store.Queue(store.Update{Task: t.FullTask}, nil)
}

// loseDeal notes that the task's attempt came to nothing, and removes what it handed in once that is stored.
func (h *Hub) loseDeal(t *task) {
	t.deal().Lost = cmp.Or(t.deal().Lost, "the worker was lost")
	result := store.Result{Job: t.job.ID, Attempt: t.current()}
	h.store.Then(false, func() { h.files.RemoveResult(result) })
}

// endTask has the task's end stored together with its charge.
func (h *Hub) endTask(t *task, r *agents.Receipt) {
	j, worker, update := t.job, t.at, store.Update{}
	t.Ended, t.Reason, t.Retries = h.clock.Now(), r.Reason, r.Retries
	if output, ok := r.Output.(*work.Output); ok && r.Outcome != market.Lost && worker != nil {
		t.conclude(r, output)
		update.Payer, update.Payee = j.User, worker.Name
		_, update.Abroad, _ = strings.Cut(t.Node, hubSeparator)
	} else {
		h.abandon(t, r.Outcome)
	}
	if h.dropTask(t); j.open == 0 {
		update.EndsJob = j.ID
	}
	update.Task = t.FullTask
	h.store.Queue(update, func() {
		if update.EndsJob != 0 && j.Inputs != "" {
			go h.files.RemoveInputs(j.FullJob)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if update.Payer != "" {
			charge(j.user, worker, t.Price)
		}
		if update.EndsJob != 0 {
			h.dropJob(j)
		}
	})
}

// conclude takes in a worker's result.
func (t *task) conclude(r *agents.Receipt, output *work.Output) {
	t.Started, t.Ended, t.Price, t.Output = r.Start, r.Finish, r.Price, output
	if output.Queued {
		t.Started = r.Finish.Add(-min(max(market.Seconds(output.Usage.Seconds), 0), r.Finish.Sub(r.Start)))
	}
	t.ExitCode, t.Reason, t.Files = output.ExitCode, output.Problem, output.Files
	t.Unkept = strings.Join(output.Notes, "; ")
	t.Printed = output.Parts[work.Stdout].Size+output.Parts[work.Stderr].Size > 0
	switch {
	case r.Outcome == market.Cancelled:
		t.State, t.Reason = portal.Cancelled, ""
	case r.Outcome == market.Completed && t.Reason == "" && t.ExitCode != nil && *t.ExitCode == 0:
		t.State = portal.Done
	default:
		t.State = portal.Failed
	}
}

// abandon ends a task that has no result.
func (h *Hub) abandon(t *task, outcome market.Outcome) {
	if t.at != nil {
		h.loseDeal(t)
	}
	switch t.State = portal.Failed; {
	case outcome == market.Cancelled:
		t.State, t.Reason = portal.Cancelled, ""
	case outcome == market.Lost && len(t.Deals) > 0:
		t.Reason = fmt.Sprintf("%s (%s), and it had no retries left", t.deal().Lost, t.Node)
	}
}
