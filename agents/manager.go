package agents

import (
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Manager acts for the owners at a site. It advertises their resources, quotes for jobs, and runs
// what it wins through a [Backend]. It alone decides what its cores do.
//
// Its host sends it a *[Finished] for each job that the back end started, and can send [Drain], [Pause],
// [Resurvey] and [Reconnected].
type Manager struct {
	agent
	site    Site
	cluster Cluster // the back end, if it is one
	pools   *batch.Pools
	adverts []advertised // one for each pool
	// outdated lists the pools to be advertised once the present message has been handled.
	outdated []*batch.Pool
	queue    batch.Queue
	// queued counts the jobs in the queue, and queuedCores their cores. guests are those pushed here from other sites.
	queued, queuedCores, guests int
	upkeeps                     int
	// stagedBy is when the data of the jobs started so far should have moved.
	stagedBy  market.Time
	stagedDue deadline
	migration migration
	// coordinator gets the adverts: the site's own or, while that has failed, a stand-in.
	coordinator *protocols.Agent
	queueDue    deadline
	holds       []hold // oldest first
	holdsDue    deadline
	tasks       table[attemptKey, task]
	// leased lists the tasks in the order in which they came, where contracts are leases.
	leased     []*task
	drain      *Drain
	paused     bool
	spareTasks spare.Stack[task]
}

// Backend runs jobs. Its methods must not block.
type Backend interface {
	Start(*market.Contract)
	// Stop ends a started job early. Its capacity stays booked until it is reported [Finished].
	Stop(*market.Contract)
}

// Suspender is a [Backend] that itself suspends a job when its lease ends. The job then outlasts any
// outage of its broker: it is stopped only when the broker says that it has given the attempt up.
type Suspender interface {
	Backend
	// Lease lets the job run until then. The first call comes just before Start.
	Lease(c *market.Contract, until market.Time)
}

// Finished tells a manager that a job has left its back end.
type Finished struct {
	Attempt market.Attempt
	// Outcome is Completed, Killed, Failed, Cancelled or, by the site's fault, Lost. For a job that was
	// stopped, the manager knows better.
	Outcome market.Outcome
	// Suspended is the time for which it did not run, and is not charged.
	Suspended time.Duration
	Output    any
}

// Drain tells a manager to take no more jobs.
type Drain struct {
	// Done is called once the manager has none left. It must not block.
	Done func()
}

// Pause tells a manager to take no jobs for the time being or, if false, to take them again.
type Pause bool

// Reconnected tells a manager that its messages have been lost for a while and now get through.
type Reconnected struct{}

// Site is what a manager manages.
type Site struct {
	Resources []*market.Resource
	Backend   Backend
	// Queue orders the jobs that are pushed into the site. Those that it wins start at once. Nil means [batch.FCFS].
	Queue batch.Discipline
	// Coordinator gets the adverts. A site without one sells nothing.
	Coordinator *protocols.Agent
	// Coordinators lists all, where there are several to turn to.
	Coordinators []*protocols.Agent
	// Broker is the site's own. Jobs that others push here are guests, of which it holds at most
	// GuestLimit, from their arrival to their end. Zero means any number.
	Broker     *protocols.Agent
	GuestLimit int
	// Migration is nil where queued jobs stay put.
	Migration *Migration
	// Paused makes it start as if it had been sent [Pause].
	Paused bool
	// Quiet is for a coordinator that pushes jobs whatever is free, and so needs no news of that.
	Quiet bool
	// Traders set the resources' asks, one for each. Without them the manager asks their cost.
	Traders []market.Trader
	// Withheld is the share of each resource's cores that adverts hide while it is partly in use.
	Withheld float64
}

// NewManager returns the manager of a site.
func NewManager(id Identity, site Site) *Manager {
	m := &Manager{agent: newAgent(id), site: site, pools: batch.NewPools(site.Resources), coordinator: site.Coordinator, paused: site.Paused}
	for _, p := range m.pools.All {
		m.adverts = append(m.adverts, advertised{sequence: uint64(m.born), auction: m.open(protocols.SealedAuction, nil).Conversation})
		m.reprice(p)
	}
	m.cluster, _ = site.Backend.(Cluster)
	if site.Queue == nil {
		site.Queue = batch.FCFS
	}
	m.queue = site.Queue(m.pools)
	return m
}

// Receive implements actor.Actor.
func (m *Manager) Receive(ctx actor.Context) {
	message := m.begin(ctx)
	if m.stagedBy != 0 {
		m.updateBacklog()
	}
	switch msg := message.(type) {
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
	case Pause:
		m.pause(bool(msg))
	case Resurvey:
		m.survey()
	case Reconnected:
		m.repeatAll()
		m.renewLeases()
		m.advertiseAll()
	case *protocols.Alive:
		m.liaison.heard(msg.Sender)
	case *protocols.OutlookQuery:
		m.reportOutlook(msg)
	case *protocols.Outlooks:
		m.hearOutlooks(msg)
	case *actor.Started:
		m.restore()
		m.survey()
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
	m.pause(true)
	m.reportDrained()
}

func (m *Manager) pause(paused bool) {
	if m.paused = paused || m.drain != nil; m.paused {
		m.dropHolds(market.Never)
	}
	m.advertiseAll()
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
		case stagedDue:
			m.advertiseAll()
		case *poller:
			m.askAround()
		case *migration:
			m.migrate()
		case upkeepDue:
			before := m.coordinator
			m.keepCoordinator()
			// Adverts cost the coordinator time, so those that only make good a loss come less often.
			if m.upkeeps++; m.upkeeps%3 == 0 || m.coordinator != before {
				m.advertiseAll()
			}
			m.renewLeases()
		}
	}
}

// keepCoordinator turns to another while the site's own has failed.
func (m *Manager) keepCoordinator() {
	if len(m.site.Coordinators) > 1 {
		m.probeSuspects()
		m.probe(m.coordinator, protocols.Session{})
		m.coordinator = m.liaison.standIn(m.site.Coordinator, m.site.Coordinators)
	}
	for _, p := range m.pools.All {
		if reserver := m.reserver(p); reserver != nil && reserver != m.coordinator {
			p.Release(p.Reserved().Job)
		}
	}
}

// Audit returns an error if a hold has outlived its deadline, or if the capacity on hold is not that
// of the holds. Only a host that shares the manager's goroutine may call it.
func (m *Manager) Audit() error {
	var held market.Capacity
	for _, h := range m.holds {
		if held = held.Plus(h.job.Needs()); h.expires < m.Host.Now() {
			return fmt.Errorf("%s still holds cores for job %d, after the deadline", m.Self.Name, h.job.ID)
		}
	}
	for _, p := range m.pools.All {
		held = held.Minus(p.Held())
	}
	if held != (market.Capacity{}) {
		return fmt.Errorf("%s has lost track of its holds", m.Self.Name)
	}
	return nil
}
