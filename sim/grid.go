package sim

// The agents of a run, and where they live.

import (
	"cmp"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network/overlay"
	"github.com/gridmarket-go/gridmarket/protocols"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// grid is the agents of a run.
type grid struct {
	timing    agents.Timing
	sites     []liveSite
	groups    []group
	catalogue []*market.Lot
	// coordinators and searchers are nil where there is only one of each.
	coordinators, searchers []*protocols.Agent
	// siteOf is kept only where there are failures.
	siteOf map[*protocols.Agent]int
}

type liveSite struct {
	broker, managerPlace      *virtual.Place
	manager                   *agents.Manager
	buyer                     *agents.Broker
	cluster                   *cluster
	brokerFacts, managerFacts agents.Journal
	outages                   int
	// held are the jobs that its users have not been able to submit.
	held []*workload.Job
}

// group is a run of sites with one coordinator, which lives at the first. Its places are nil under a
// policy with no coordinator.
type group struct {
	home                  int
	coordinator, searcher *virtual.Place
	search                *agents.Searcher
	contacts, managers    []*protocols.Agent
	outages               int
}

func (r *run) groupOf(site int) int { return site * len(r.groups) / len(r.sites) }

func (r *run) place(role string, site int) *virtual.Place {
	p := r.world.NewPlace(role+"@"+r.instance.sites[site].name, r.transfers.nodes[site])
	if r.siteOf != nil {
		r.siteOf[&p.Agent] = site
	}
	return p
}

func (r *run) spawn() {
	in := r.instance
	r.timing = agents.Timing{Timeout: agents.DefaultTimeout}
	if len(in.Failures) > 0 {
		r.timing.Lease, r.siteOf = in.Lease, map[*protocols.Agent]int{}
	}
	r.sites, r.groups = make([]liveSite, len(in.sites)), make([]group, in.coordinatorCount())
	firstMachine := 0
	for i := range r.sites {
		s, g := &r.sites[i], &r.groups[r.groupOf(i)]
		if g.managers == nil && r.policy.Negotiation != nil {
			g.home, g.coordinator, g.searcher = i, r.place("coordinator", i), r.place("searcher", i)
			g.coordinator.Processing, g.coordinator.Colleague = in.Processing, g.searcher
			if len(r.groups) > 1 {
				r.coordinators, r.searchers = append(r.coordinators, &g.coordinator.Agent), append(r.searchers, &g.searcher.Agent)
			}
		}
		s.managerPlace, s.broker = r.place("manager", i), r.place("broker", i)
		s.cluster, g.managers = newCluster(r, i, s.managerPlace, firstMachine), append(g.managers, &s.managerPlace.Agent)
		for _, resource := range s.cluster.resources {
			r.catalogue = append(r.catalogue, &market.Lot{Resource: resource, Ask: resource.UnitCost()})
		}
		if firstMachine += len(in.sites[i].Resources); r.timing.Lease > 0 {
			s.brokerFacts, s.managerFacts = journal{}, journal{}
		}
	}
	r.introduce()
	for i := 0; i < len(r.groups) && r.policy.Negotiation != nil; i++ {
		r.startGroup(&r.groups[i])
	}
	for i := range r.sites {
		r.startSite(i)
	}
}

func (r *run) hasOverlay() bool {
	return r.searchers != nil && r.instance.Discovery.Method != agents.Directory
}

// introduce gives each searcher some others to join the overlay through. The first ones form a ring,
// so that the overlay can be connected.
func (r *run) introduce() {
	if !r.hasOverlay() {
		return
	}
	random := r.instance.source.Sub("overlay").Rand()
	ring := random.Perm(len(r.groups))
	for i, number := range ring {
		g := &r.groups[number]
		g.contacts = append(g.contacts, r.searchers[ring[(i+1)%len(ring)]])
		for len(g.contacts) < min(max(r.instance.Discovery.Degree/2, 2), len(ring)-1) {
			if other := r.searchers[random.IntN(len(ring))]; other != r.searchers[number] && !slices.Contains(g.contacts, other) {
				g.contacts = append(g.contacts, other)
			}
		}
	}
}

func (r *run) startGroup(g *group) {
	in := r.instance
	var reach agents.Reach
	if r.searchers != nil {
		reach = agents.Reach{Discovery: in.Discovery, Coordinator: &g.coordinator.Agent, Peers: r.searchers, Contacts: g.contacts}
	}
	g.search = agents.NewSearcher(g.searcher.Identity(r.timing), in.Rules.SearchLimit, reach)
	g.searcher.Spawn(g.search)
	g.coordinator.Spawn(agents.NewCoordinator(g.coordinator.Identity(r.timing), agents.Charter{
		Policy: r.policy, Rules: r.rules, Searcher: &g.searcher.Agent, Peers: r.coordinators,
		Catalogue: r.catalogue,
	}))
}

func (r *run) startSite(number int) {
	s, g, described := &r.sites[number], &r.groups[r.groupOf(number)], &r.instance.sites[number]
	contacts := agents.Contacts{Home: &s.managerPlace.Agent, Coordinators: r.coordinators}
	if g.coordinator != nil {
		contacts.Coordinator = &g.coordinator.Agent
	}
	site := agents.Site{
		Resources: s.cluster.resources, Backend: s.cluster, Queue: batch.Disciplines[cmp.Or(described.Queue, defaultQueue)],
		Coordinator: contacts.Coordinator, Coordinators: r.coordinators, Broker: &s.broker.Agent, GuestLimit: described.Guests,
		Quiet: r.policy.Pushes(), Traders: r.newSellers(number), Withheld: r.deviationAt(number).Withheld,
	}
	if r.policy.Rebalancing == agents.Migrating {
		site.Quiet, site.Migration = false, &agents.Migration{Balancing: r.instance.Rules.Balancing, Group: g.managers}
	}
	id := s.managerPlace.Identity(r.timing)
	id.Journal = s.managerFacts
	s.manager = agents.NewManager(id, site)
	s.managerPlace.Spawn(s.manager)
	id = s.broker.Identity(r.timing)
	id.Journal = s.brokerFacts
	s.buyer = agents.NewBroker(id, agents.Brokerage{Route: r.policy.Route, Contacts: contacts, Client: r, Ledger: &r.ledger})
	s.broker.Spawn(s.buyer)
}

// measureOverlay describes the overlay as it now stands, or returns nil if there is none.
func (r *run) measureOverlay() *Overlay {
	if !r.hasOverlay() {
		return nil
	}
	var peers []overlay.Peer
	var neighbours [][]overlay.Peer
	o := &Overlay{UpkeepMessages: r.notesBeforeCrashes}
	for _, g := range r.groups {
		if g.outages == 0 {
			list, notes := g.search.Neighbours()
			peers, neighbours, o.UpkeepMessages = append(peers, &g.searcher.Agent), append(neighbours, list), o.UpkeepMessages+notes
		}
	}
	o.Shape = overlay.Measure(peers, neighbours)
	o.UpkeepPerNodeHour = ratio(float64(o.UpkeepMessages), float64(len(r.groups))*r.world.Now().Seconds()/3600)
	return o
}
