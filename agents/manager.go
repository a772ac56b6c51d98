package agents

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Manager acts for the owners at a site. It advertises their resources, quotes for jobs, and runs
// what it wins through a [Backend]. It alone decides what its cores do.
//
// Its host sends it a *[Finished] for each job that the back end started, and can send [Drain].
type Manager struct {
	agent
	site    Site
	pools   batch.Pools
	adverts []advertised // one for each pool
	// outdated lists the pools to be advertised once the present message has been handled.
	outdated []*batch.Pool
	queue    batch.Queue
	queued   int
	queueDue deadline
	holds    []hold // oldest first
	holdsDue deadline
	tasks    table[attemptKey, task]
	// leased lists the tasks in the order in which they came, where contracts are leases.
	leased     []*task
	drain      *Drain
	spareTasks spare.Stack[task]
}

// Backend runs jobs. Its methods must not block.
type Backend interface {
	Start(*market.Contract)
	// Stop ends a started job early. Its capacity stays booked until it is reported [Finished].
	Stop(*market.Contract)
}

// Finished tells a manager that a job has left its back end.
type Finished struct {
	Attempt market.Attempt
	// Outcome is Completed, Killed, Failed or Cancelled. For a job that was stopped, the manager knows better.
	Outcome market.Outcome
	Output  any
}

// Drain tells a manager to take no more jobs.
type Drain struct {
	// Done is called once the manager has none left. It must not block.
	Done func()
}

// Site is what a manager manages.
type Site struct {
	Resources []*market.Resource
	Backend   Backend
	// Queue orders the jobs that are pushed into the site. Those that it wins start at once.
	Queue batch.Discipline
	// Coordinator gets the adverts. A site without one sells nothing.
	Coordinator *protocols.Agent
	// Quiet is for a coordinator that pushes jobs whatever is free, and so needs no news of that.
	Quiet bool
	// Traders set the resources' asks, one for each. Without them the manager asks their cost.
	Traders []market.Trader
	// Withheld is the share of each resource's cores that adverts hide while it is partly in use.
	Withheld float64
}

// NewManager returns the manager of a site.
func NewManager(id Identity, site Site) *Manager {
	m := &Manager{agent: newAgent(id), site: site}
	for i, r := range site.Resources {
		m.pools = append(m.pools, batch.NewPool(i, r))
		m.adverts = append(m.adverts, advertised{auction: m.open(protocols.SealedAuction, nil).Conversation})
		m.reprice(m.pools[i])
	}
	m.queue = site.Queue(m.pools)
	return m
}

// Receive implements actor.Actor.
func (m *Manager) Receive(ctx actor.Context) {
	switch msg := m.begin(ctx).(type) {
	case *protocols.CallForProposals:
		m.quote(msg)
	case *protocols.RejectProposal:
		m.releaseHold(msg.Conversation)
	case *protocols.AcceptProposal:
		m.honour(&msg.Header, &msg.Award)
	case *protocols.WinningBid:
		m.honour(&msg.Header, &msg.Award)
	case *protocols.Assign:
		m.honour(&msg.Header, &msg.Award)
	case *protocols.Bulletin:
		m.learn(msg)
	case *protocols.StartQuery:
		m.quoteStart(msg)
	case *protocols.Reserve:
		m.reserve(msg)
	case *protocols.Release:
		m.releaseReservation(msg)
	case *protocols.Request:
		m.enqueue(msg)
	case *protocols.Cancel:
		m.stop(m.tasks.get(keyOf(msg.Attempt)), market.Cancelled, reasonCancelled)
	case *protocols.Renewed:
		m.extendLeases(msg)
	case *Finished:
		m.finish(msg)
	case *Drain:
		m.close(msg)
	case *actor.Started:
		m.advertiseAll()
	case Alarm:
		m.wake(msg)
	default:
		m.unexpected(msg)
	}
	if m.queued > 0 {
		m.dispatch()
	}
	if len(m.outdated) > 0 {
		m.sendAdverts()
	}
}

func (m *Manager) dispatch() {
	if again := m.queue.Dispatch(m.now); !m.queueDue.pending() || again < m.queueDue.at {
		m.schedule(&m.queueDue, again, nil) // waking is enough
	}
	if m.site.Coordinator != nil && !m.site.Quiet {
		m.queue.Protect(m.now)
		m.advertiseReservations()
	}
}

func (m *Manager) close(drain *Drain) {
	m.drain = drain
	m.dropHolds(market.Never)
	m.advertiseAll()
	m.reportDrained()
}

func (m *Manager) reportDrained() {
	if m.drain != nil && m.tasks.count == 0 {
		m.drain.Done()
	}
}

func (m *Manager) wake(alarm Alarm) {
	for owner := range m.due(alarm) {
		switch o := owner.(type) {
		case holdsDue:
			m.dropHolds(market.Time(alarm))
		case *task:
			m.expire(o)
		case upkeepDue:
			m.advertiseAll()
			m.renewLeases()
		}
	}
}
