package hub

import (
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// The hub's agents, and what they tell it and ask of it about a task.

// answerTimeout is how long a tender waits for a worker, and so how long a frozen one can delay a job.
const answerTimeout = 2 * time.Second

// mostHandedOff is how many jobs go to a peer in one beat.
const mostHandedOff = 512

func (h *Hub) nameAgents() error {
	node := &live.Node{System: h.System, Timing: h.timing, Now: h.clock.Now, Logger: h.Logger, Relay: h.relay, Fail: h.stop}
	named := func(role string) *live.Host { return node.NewHost(role + "@" + nameOfHub(h.identity.pin)) }
	h.broker, h.coordinator, h.searcher = named("broker"), named("coordinator"), named("searcher")
	h.decoder = protocols.Decoder{Agent: h.agentNamed, Output: work.DecodeOutput}
	return nil
}

func (h *Hub) startAgents() error {
	h.searcher.Start(func(id agents.Identity) actor.Actor {
		return agents.NewSearcher(id, h.Rules.SearchLimit, h.reach())
	})
	h.coordinator.Start(func(id agents.Identity) actor.Actor {
		return agents.NewCoordinator(id, agents.Charter{Policy: h.Policy, Rules: h.Rules, Searcher: &h.searcher.Agent, Clerk: clerk{h}})
	})
	h.broker.Start(func(id agents.Identity) actor.Actor {
		id.Journal = journal{h}
		return agents.NewBroker(id, agents.Brokerage{
			Route: agents.ToCoordinator, Contacts: agents.Contacts{Coordinator: &h.coordinator.Agent},
			Client: client{h}, Ledger: &market.Ledger{}, MayHaveRun: h.mayHaveRun, Revise: h.revise,
		})
	})
	h.undo = append(h.undo, func() { live.StopAll(h.coordinator, h.searcher, h.broker) })
	h.mu.Lock()
	defer h.mu.Unlock()
	h.started = true
	return nil
}

// tell passes a message to one of the hub's agents, unless it is too late. The caller holds the lock.
func (h *Hub) tell(to *live.Host, message any) {
	if h.started && h.ctx.Err() == nil {
		to.Tell(message)
	}
}

// clerk hears from the coordinator.
type clerk struct{ *Hub }

func (c clerk) Awarded(seller *protocols.Agent, award *protocols.Award) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A guest is not among the tasks. Where the broker has moved on, the award is not relayed.
	if t := c.tasks[award.Contract.Job.ID]; t != nil && t.asking == award.Contract.Number {
		c.makeDeal(t, c.workerWith(seller), dealOf(workerName(seller), award), award.LeaseEnd)
	}
}

func (c clerk) Returned(attempt market.Attempt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tasks[attempt.Job]; t != nil && t.Attempt == attempt.Number {
		c.undoDeal(t, false)
	}
}

// client hears from the broker.
type client struct{ *Hub }

func (c client) PatronOf(job *market.Job) *agents.Patron {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &c.member(job.User).patron
}

func (c client) Waiting(job *market.Job, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tasks[job.ID]; t.at == nil {
		t.Reason = reason
	}
}

// Placed has nothing to add to what the clerk heard.
func (client) Placed(*market.Job, *protocols.Agent) {}

func (c client) Ended(r agents.Receipt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endTask(c.tasks[r.Job.ID], &r)
}

func (h *Hub) mayHaveRun(attempt market.Attempt) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.tasks[attempt.Job]
	if t.Attempt == attempt.Number && t.sent {
		return true
	}
	t.asking = 0 // and no award of it is relayed from now on
	h.undoDeal(t, false)
	return false
}

// revise keeps a task's next attempt from the workers that have let it down, if there is another for it.
// A worker that fails at once is always free, and would otherwise use up all of its retries.
func (h *Hub) revise(job *market.Job) *market.Job {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.tasks[job.ID]
	if len(t.letDownBy) == 0 {
		return job
	}
	if !slices.ContainsFunc(h.nodeList(), func(n portal.Node) bool {
		return n.State == portal.Online && !slices.Contains(t.letDownBy, n.Name) && lotOf(&n).Serves(&market.Claim{Job: &t.Job, Bid: job.Bid})
	}) {
		t.letDownBy = nil
		return &t.Job
	}
	revised, access := t.Job, *t.Job.Access
	access.Avoid = slices.Sorted(slices.Values(t.letDownBy))
	revised.Access = h.access(t.job, access)
	return &revised
}
