package agents

import (
	"errors"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Policy is a way of placing jobs, composed of small parts. Agents never see its name.
type Policy struct {
	// Route is where a broker sends its requests.
	Route Route
	// Order ranks the jobs in the coordinator's book.
	Order market.Order
	// Overtaking says whether a job may start while one ranked ahead of it waits.
	Overtaking Overtaking
	// Negotiation picks the mechanism for each job. A policy without one has no coordinator.
	Negotiation Negotiation
	// Preference picks the seller where sellers do not compete. A Selection, if set, does so in its place.
	Preference Preference
	Selection  Selection
	// Matchmaking, if set, places jobs in cycles and by fair share, not as soon as they fit. It has no use for a Preference.
	Matchmaking *Matchmaking
	Payment     Payment
	Rebalancing Rebalancing
}

// Policies are the built-in policies, by name.
var Policies = map[string]Policy{
	"hybrid":  {Route: ToCoordinator, Order: market.ByBid, Negotiation: BySupplyAndDemand, Payment: AtMarketPrice},
	"tender":  {Route: ToCoordinator, Order: market.ByBid, Negotiation: Always(market.ByTender), Payment: AtMarketPrice},
	"auction": {Route: ToCoordinator, Order: market.ByBid, Negotiation: Always(market.ByAuction), Payment: AtMarketPrice},

	"fifo":           {Route: ToCoordinator, Order: market.ByArrival, Negotiation: Always(market.ByFirstOffer), Overtaking: NoOvertaking},
	"backfill":       {Route: ToCoordinator, Order: market.ByArrival, Negotiation: Always(market.ByDispatch)},
	"smallest-first": {Route: ToCoordinator, Order: market.BySize, Negotiation: Always(market.ByDispatch)},
	"least-loaded":   {Route: ToCoordinator, Order: market.ByArrival, Negotiation: Always(market.ByDispatch), Preference: LeastLoaded, Overtaking: NoOvertaking},
	"round-robin":    {Route: AcrossGroups, Order: market.ByArrival, Negotiation: Always(market.ByQueue), Preference: InTurn},
	"random":         {Route: ToCoordinator, Order: market.ByArrival, Negotiation: Always(market.ByQueue), Preference: AtRandom},
	"condor":         {Route: ToCoordinator, Order: market.ByArrival, Negotiation: Always(market.ByDispatch), Matchmaking: &HTCondor},
	"fork":           {Route: HomeFirst, Order: market.ByArrival, Negotiation: Always(market.ByTender)},
	"magate":         {Route: HomeFirst, Order: market.ByArrival, Negotiation: Always(market.ByQueue)},
	"migrate":        {Route: AcrossGroups, Order: market.ByArrival, Negotiation: Always(market.ByQueue), Preference: InTurn, Rebalancing: Migrating},
	"local":          {Route: ToHome},
}

// Validate says what the policy lacks. It does not try its functions.
func (p *Policy) Validate() error {
	switch m := p.Matchmaking; {
	case p.Route == nil || p.Negotiation != nil && p.Order == nil:
		return errors.New("needs a Route, and an Order if it has a Negotiation")
	case p.Overtaking > NoOvertaking || p.Preference > AtRandom || p.Payment > AtMarketPrice || p.Rebalancing > Migrating:
		return errors.New("needs one of the named values for each of Overtaking, Preference, Payment and Rebalancing")
	case m != nil && (m.Interval <= 0 || m.HalfLife <= 0):
		return errors.New("needs an Interval and a HalfLife above 0 in its Matchmaking")
	}
	return nil
}

// Pushes reports whether the coordinator puts every job straight into some site's queue.
func (p *Policy) Pushes() bool {
	return p.Negotiation != nil && p.Negotiation(Conditions{}) == market.ByQueue
}

// UsesQueues reports whether any job waits in a site's queue.
func (p *Policy) UsesQueues() bool {
	home := &protocols.Agent{}
	return p.Pushes() || p.Route(&market.Job{}, Contacts{Home: home, Coordinator: &protocols.Agent{}}, 0) == home
}

// Rebalancing says who moves a waiting job to a better place.
type Rebalancing uint8

const (
	// HandingOff leaves it to coordinators, for the jobs in their books.
	HandingOff Rebalancing = iota
	// Migrating also has managers move the jobs in their queues.
	Migrating
)

// Payment says how prices come about.
type Payment uint8

const (
	// AtAsk has no bargaining: sellers ask their cost, and buyers pay it.
	AtAsk Payment = iota
	// AtMarketPrice follows the pricing in the [Rules], with traders' strategies and users' funds.
	AtMarketPrice
)

// Contacts are the agents that a broker can turn to.
type Contacts struct {
	// Home is the manager of the broker's own site.
	Home *protocols.Agent
	// Coordinator is the site's own. Coordinators lists all, where there are several.
	Coordinator  *protocols.Agent
	Coordinators []*protocols.Agent
}

// Route picks the agent to ask for a job that has been rejected so many times, or nil to give up
// after at least one. It must give the same answer each time it is asked.
type Route func(job *market.Job, c Contacts, rejections int) *protocols.Agent

func inOrder(rejections int, agents ...*protocols.Agent) *protocols.Agent {
	if rejections < len(agents) {
		return agents[rejections]
	}
	return nil
}

// ToCoordinator puts every job on the market.
func ToCoordinator(_ *market.Job, c Contacts, rejections int) *protocols.Agent {
	return inOrder(rejections, c.Coordinator)
}

// AcrossGroups sends jobs to the coordinators in turn.
func AcrossGroups(job *market.Job, c Contacts, rejections int) *protocols.Agent {
	if len(c.Coordinators) > 1 {
		c.Coordinator = c.Coordinators[(job.ID-1)%market.JobID(len(c.Coordinators))]
	}
	return ToCoordinator(job, c, rejections)
}

// ToHome pushes every job into the queue of its own site.
func ToHome(_ *market.Job, c Contacts, rejections int) *protocols.Agent {
	return inOrder(rejections, c.Home)
}

// HomeFirst puts on the market only the jobs that their own site cannot run.
func HomeFirst(_ *market.Job, c Contacts, rejections int) *protocols.Agent {
	return inOrder(rejections, c.Home, c.Coordinator)
}

// Overtaking is a rule for jobs behind one that does not fit.
type Overtaking uint8

const (
	// Backfilling gives the first job that does not fit a reservation, and lets others start if
	// they do not delay it.
	Backfilling Overtaking = iota
	// NoOvertaking makes the jobs of a type start strictly in order.
	NoOvertaking
)

// Conditions are what the choice of a mechanism rests on.
type Conditions struct {
	market.Balance
	Threshold float64
}

// Negotiation picks the mechanism by which a job is placed. One that picks market.ByQueue must always do so.
type Negotiation func(Conditions) market.Mechanism

// BySupplyAndDemand lets sellers compete while there is plenty, and buyers when there is not.
func BySupplyAndDemand(c Conditions) market.Mechanism {
	if c.Sellers > 1 && float64(c.Supply) > c.Threshold*float64(c.Demand) {
		return market.ByTender
	}
	return market.ByAuction
}

// Always uses one mechanism whatever the conditions.
func Always(m market.Mechanism) Negotiation {
	return func(Conditions) market.Mechanism { return m }
}
