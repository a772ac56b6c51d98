package agents_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/referee"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/protocols"
)

const (
	ms    = time.Millisecond
	lease = 2 * time.Minute
)

var system = virtual.NewSystem()

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

// rig is a grid of real agents in virtual time, each on a node of its own, 20 ms from any other.
// It fails the test as soon as a rule of safety is broken.
type rig struct {
	t fataler
	*virtual.World
	timing              agents.Timing
	broker, coordinator *virtual.Place
	managers            []*virtual.Place
	// startCoordinator replaces the coordinator and its searcher with new ones, as after a crash.
	startCoordinator func()

	coordinated bool
	ledger      market.Ledger
	patron      agents.Patron
	said        []string
	jobs        int
	receipts    map[market.JobID]agents.Receipt
	started     map[market.Attempt]market.Time
	running     map[market.JobID]bool
	runs        map[market.JobID]int
}

// newRig has a site for each list of resources. The caller must Close it.
func newRig(t fataler, policy string, rules agents.Rules, lease time.Duration, sites ...[]market.Resource) *rig {
	names := []string{"broker", "coordinator"}
	for i := range sites {
		names = append(names, string(rune('a'+i)))
	}
	net := network.New(network.Star(names, 1e9, 10*ms), 0)
	r := &rig{
		t: t, World: virtual.NewWorld(system, net, rand.NewChaCha8([32]byte{})), timing: agents.Timing{Timeout: 5 * time.Second, Lease: lease},
		receipts: map[market.JobID]agents.Receipt{}, started: map[market.Attempt]market.Time{}, running: map[market.JobID]bool{}, runs: map[market.JobID]int{},
	}
	var turns referee.Referee
	r.Observe = func(m protocols.Message) {
		r.said = append(r.said, fmt.Sprintf("%.2f %s>%s %s: %s", r.Now().Seconds(), m.Head().Sender.Name, m.Head().Receiver.Name, m.Performative(), m.Gist()))
		if err := turns.Check(m); err != nil {
			t.Fatalf("%v", err)
		}
		if len(r.said) > 2_000_000 {
			t.Fatalf("the agents do not stop talking:\n%s", strings.Join(r.said[len(r.said)-40:], "\n"))
		}
	}
	place := func(name, at string) *virtual.Place {
		node, _ := net.Node(at)
		return r.NewPlace(name, node)
	}
	searcher := place("searcher", "coordinator")
	r.broker, r.coordinator = place("broker", "broker"), place("coordinator", "coordinator")
	r.coordinator.Colleague = searcher
	contacts := agents.Contacts{Coordinator: &r.coordinator.Agent}
	var catalogue []*market.Lot
	for _, resource := range slices.Concat(sites...) {
		catalogue = append(catalogue, &market.Lot{Resource: &resource, Ask: resource.UnitCost()})
	}
	p := agents.Policies[policy]
	r.startCoordinator = func() {
		searcher.Spawn(agents.NewSearcher(searcher.Identity(r.timing), rules.SearchLimit, agents.Reach{}))
		r.coordinator.Spawn(agents.NewCoordinator(r.coordinator.Identity(r.timing), agents.Charter{Policy: p, Rules: rules, Searcher: &searcher.Agent, Catalogue: catalogue}))
	}
	if p.Negotiation == nil {
		contacts.Coordinator = nil
	} else {
		r.startCoordinator()
	}
	for i, resources := range sites {
		manager := place(names[i+2], names[i+2])
		site := agents.Site{Queue: batch.Disciplines["easy"], Coordinator: contacts.Coordinator, Quiet: p.Pushes()}
		b := &backend{rig: r, manager: manager, free: map[*market.Resource]market.Capacity{}}
		for k := range resources {
			site.Resources, b.free[&resources[k]] = append(site.Resources, &resources[k]), resources[k].Capacity()
		}
		site.Backend, r.managers = b, append(r.managers, manager)
		if resources[0].Cluster != nil {
			site.Backend = crowded{b, &resources[0]}
		}
		manager.Spawn(agents.NewManager(manager.Identity(r.timing), site))
	}
	r.coordinated = contacts.Coordinator != nil
	contacts.Home = &r.managers[0].Agent
	r.broker.Spawn(agents.NewBroker(r.broker.Identity(r.timing), agents.Brokerage{Route: agents.Policies[policy].Route, Contacts: contacts, Client: r, Ledger: &r.ledger}))
	r.Boot()
	return r
}

type action func()

func (a action) Happen() { a() }

func (r *rig) at(t time.Duration, do func()) { r.FirstAt(market.Time(t), action(do)) }

// submit schedules a job, which runs for its payload, or else for its estimate.
func (r *rig) submit(t time.Duration, job market.Job) market.JobID {
	r.jobs++
	job.ID, job.Submitted, job.Value = market.JobID(r.jobs), market.Time(t), market.MaxMoney
	r.at(t, func() { r.Tell(r.broker, &job) })
	return job.ID
}

// runUntil runs to the given time, by which every job must have ended.
func (r *rig) runUntil(t time.Duration) {
	r.t.Helper()
	if r.coordinated {
		r.at(t-t/50, func() { r.Tell(r.coordinator, agents.CloseMarket{}) })
	}
	r.at(t, func() { r.Stop(nil) })
	if err := r.Run(); err != nil || len(r.receipts) != r.jobs || len(r.running) > 0 {
		r.t.Fatalf("%d of %d jobs ended and %d still run; error %v\n%s", len(r.receipts), r.jobs, len(r.running), err, strings.Join(r.said[max(0, len(r.said)-60):], "\n"))
	}
	r.checkLedger()
}

// checkLedger wants money conserved, none left held, and each seller paid just what its receipts say.
func (r *rig) checkLedger() {
	earned := map[string]market.Money{}
	for _, receipt := range r.receipts {
		if receipt.Manager != nil {
			earned[receipt.Manager.Name] += receipt.Price
		}
	}
	var sum market.Money
	for a := range r.ledger.Accounts() {
		sum += a.Balance()
		held := (a.Kind == market.Pledged || a.Kind == market.Escrow) && a.Balance() != 0
		overdrawn := a.Kind == market.Funds && r.patron.Funding != nil && a.Balance() < 0
		if held || overdrawn || a.Kind == market.Earnings && a.Balance() != earned[a.Owner] {
			r.t.Fatalf("account %+v holds %v", a.AccountName, a.Balance())
		}
	}
	if sum != 0 {
		r.t.Fatalf("the accounts add up to %v", sum)
	}
}

func (r *rig) wantSaid(lines ...string) {
	r.t.Helper()
	for _, line := range lines {
		if !slices.Contains(r.said, line) {
			r.t.Fatalf("nobody said %q in:\n%s", line, strings.Join(r.said, "\n"))
		}
	}
}

func (r *rig) PatronOf(*market.Job) *agents.Patron  { return &r.patron }
func (r *rig) Waiting(*market.Job, string)          {}
func (r *rig) Placed(*market.Job, *protocols.Agent) {}

func (r *rig) Ended(receipt agents.Receipt) {
	if _, twice := r.receipts[receipt.Job.ID]; twice {
		r.t.Fatalf("job %d ended twice", receipt.Job.ID)
	}
	r.receipts[receipt.Job.ID] = receipt
}

type backend struct {
	*rig
	manager *virtual.Place
	free    map[*market.Resource]market.Capacity
	ends    map[market.Attempt]func(market.Outcome)
}

func (b *backend) Start(c *market.Contract) {
	job, attempt := c.Job, c.Attempt()
	_, again := b.started[attempt]
	switch {
	case again || b.running[job.ID]:
		b.t.Fatalf("%v runs twice", attempt)
	case b.runs[job.ID] > job.Retries:
		b.t.Fatalf("%v was not allowed so many retries", attempt)
	case !b.free[c.Resource].Holds(job.Needs()) || !c.Resource.OfType(job.Type):
		b.t.Fatalf("%v does not fit its resource", attempt)
	case c.Price < c.Resource.UnitCost():
		b.t.Fatalf("%v is sold below cost", attempt)
	case b.Now() > job.StartBy():
		b.t.Fatalf("%v starts after its patience has run out", attempt)
	}
	b.started[attempt], b.running[job.ID], b.free[c.Resource] = b.Now(), true, b.free[c.Resource].Minus(job.Needs())
	if b.runs[job.ID]++; b.ends == nil {
		b.ends = map[market.Attempt]func(market.Outcome){}
	}
	b.ends[attempt] = func(outcome market.Outcome) {
		b.ends[attempt], b.free[c.Resource] = func(market.Outcome) {}, b.free[c.Resource].Plus(job.Needs())
		delete(b.running, job.ID)
		b.Tell(b.manager, &agents.Finished{Attempt: attempt, Outcome: outcome})
	}
	runtime, ok := job.Payload.(time.Duration)
	if !ok {
		runtime = job.Estimate
	}
	b.LastAt(b.Now().Add(c.Resource.Duration(runtime)), action(func() { b.ends[attempt](market.Completed) }))
}

func (b *backend) Stop(c *market.Contract) { b.ends[c.Attempt()](market.Failed) }
