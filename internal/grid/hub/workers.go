package hub

// Which workers are there, and what they report.

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// presence is what the hub knows of a worker beside its report.
type presence struct {
	agent    *protocols.Agent
	messages *rate.Limiter
	// links counts its connections for messages. own is set instead for the hub's own worker.
	links int
	own   atomic.Pointer[link.Endpoint]
	// life is that of its latest start. endLife cuts the links that were made in it, by ending alive.
	life    string
	alive   context.Context
	endLife context.CancelFunc
	// online says that its reports are coming, of which the last came when it was seen.
	online bool
	seen   market.Time
	// awarded holds the tasks whose present deal is with it.
	awarded map[market.JobID]*task
	// queued holds the attempts that it last reported to be waiting in Slurm.
	queued map[market.Attempt]bool
}

func (p *presence) noteQueued(attempts []market.Attempt) {
	p.queued = make(map[market.Attempt]bool, len(attempts))
	for _, attempt := range attempts {
		p.queued[attempt] = true
	}
}

// missedBeats is how many reports in a row a worker may miss before it gets no more jobs.
const missedBeats = 3

func (h *Hub) hearStatus(c *call, status work.Status) (work.Terms, error) {
	if status.Version != work.Version {
		return work.Terms{}, refuse(http.StatusConflict, "the hub and this worker are of releases that cannot work together; use the same on both")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m := c.login.member
	if !status.Started && m.life != "" && m.life != status.Life {
		return work.Terms{}, refuse(http.StatusConflict, "another worker has started with the login of %s; each machine needs an invitation and a folder of its own", m.Name)
	}
	if status.Started && m.life != status.Life && m.endLife != nil {
		m.endLife()
		m.endLife = nil
	}
	if m.life, status.Node.Name = status.Life, m.Name; status.Started {
		h.forgetEarlierLife(m, status.Holds)
		h.store.QueueNode(status.Node)
	}
	if !m.online {
		h.Logger.Info().Str("worker", m.Name).Int("cores", status.Node.Cores).Msg("a worker is online")
	}
	sameLimits := work.ResourceOf(&m.Node).Cluster.Equal(work.ResourceOf(&status.Node).Cluster)
	if !m.online || status.Started || !sameLimits || m.Node.State != status.Node.State || m.Node.Reason != status.Node.Reason {
		h.roster++
	}
	m.Node, m.online, m.seen = status.Node, true, h.clock.Now()
	m.noteQueued(status.Queued)
	return h.termsFor(m), nil
}

// forgetEarlierLife ends the attempts that died with a worker before it could note them, as their leases would in time.
func (h *Hub) forgetEarlierLife(m *member, holds []market.Attempt) {
	for _, t := range m.awarded {
		if attempt := t.current(); !slices.Contains(holds, attempt) {
			h.tell(h.broker, &protocols.Declined{
				Header: protocols.Header{Sender: m.agent, Receiver: &h.broker.Agent}, Attempt: attempt, Outcome: market.Lost,
			})
		}
	}
}

// markAbsent is called under the lock.
func (h *Hub) markAbsent(m *member) {
	if m.online && h.ctx.Err() == nil {
		h.Logger.Warn().Str("worker", m.Name).Msg("a worker is offline")
	}
	m.online, m.queued, h.roster = false, nil, h.roster+1
	h.tell(h.coordinator, agents.Absent{Manager: m.agent})
}

func (h *Hub) watchWorkers() {
	beat := work.Beat(h.timing)
	for tick, last := time.Tick(beat), h.clock.Now(); ; {
		select {
		case <-h.ctx.Done():
			return
		case <-tick:
		}
		h.mu.Lock()
		now := h.clock.Now()
		frozen := now.Sub(last) > 2*beat // so the hub itself may have missed the reports
		for _, m := range h.members {
			if m.online && !frozen && now.Sub(m.seen) > missedBeats*beat {
				h.markAbsent(m)
			}
		}
		last = now
		h.mu.Unlock()
	}
}

func (h *Hub) listWorkers(*call) ([]portal.Node, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.nodeList(), nil
}

func (h *Hub) nodeList() []portal.Node {
	nodes := []portal.Node{}
	for _, l := range h.logins {
		if m := l.member; m != nil && m.Role == portal.Worker {
			nodes = append(nodes, m.node(len(h.peers) > 0))
		}
	}
	slices.SortFunc(nodes, func(a, b portal.Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}

func (m *member) node(hasGuests bool) portal.Node {
	n := m.Node
	if n.Seen = dateOf(m.seen); !hasGuests || !m.online {
		n.Jobs, n.UsedCores = 0, 0
	}
	// The hub's own record is fresher than the worker's report, but lacks the jobs of other hubs.
	cores := 0
	for _, t := range m.awarded {
		cores += t.Job.Cores
	}
	n.Jobs, n.UsedCores = max(n.Jobs, len(m.awarded)), max(n.UsedCores, cores)
	if !m.online {
		n.State, n.Reason = portal.Offline, ""
	} else if n.State == portal.Draining && n.Jobs == 0 {
		n.State = portal.Drained
	}
	return n
}

func lotOf(n *portal.Node) *market.Lot {
	return &market.Lot{Resource: work.ResourceOf(n), Ask: market.Rate(n.Price)}
}
