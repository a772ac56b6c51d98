package hub

import (
	"maps"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
)

// journal is the broker's. Its facts are the tasks' rows, which change only when a deal is made or
// comes to nothing: a waiting task that no worker has heard of can be asked for afresh.
type journal struct{ *Hub }

func (j journal) Facts() []any {
	j.mu.Lock()
	defer j.mu.Unlock()
	facts := make([]any, 0, len(j.tasks))
	for _, id := range slices.Sorted(maps.Keys(j.tasks)) {
		t := j.tasks[id]
		fact := agents.JobFact{Job: &t.Job, Attempt: t.Attempt, Retries: t.Retries, Cancelled: t.Cancelled}
		if t.at != nil {
			fact.Asked, fact.Manager, fact.Escrow = &j.coordinator.Agent, t.at.agent, t.job.user.patron.Funding.Cover(&t.Job, market.Rate(t.deal().Price))
		}
		if t.at != nil && t.at.peer != nil {
			_, worker, _ := strings.Cut(t.Node, hubSeparator)
			fact.Manager = j.agentAt(t.at.peer, work.ManagerOf(worker))
		}
		facts = append(facts, fact)
	}
	return facts
}

func (j journal) Record(key uint64, fact any) {
	f := fact.(agents.JobFact)
	j.mu.Lock()
	defer j.mu.Unlock()
	t := j.tasks[market.JobID(key)]
	if t.asking != f.Attempt || f.Asked == nil {
		t.abroad = nil
	}
	if t.asking, t.Retries = f.Attempt, f.Retries; f.Asked == nil {
		t.asking = 0
		j.undoDeal(t, t.sent)
	}
}

// Erase leaves it to Ended, which follows.
func (journal) Erase(uint64) {}
