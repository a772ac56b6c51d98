package agents

import (
	"time"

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
}

// Policies are the built-in policies, by name.
var Policies = map[string]Policy{
	"hybrid":         {ToCoordinator, market.ByBid, Backfilling, BySupplyAndDemand},
	"tender":         {ToCoordinator, market.ByBid, Backfilling, Always(market.ByTender)},
	"auction":        {ToCoordinator, market.ByBid, Backfilling, Always(market.ByAuction)},
	"fifo":           {ToCoordinator, market.ByArrival, NoOvertaking, Always(market.ByFirstOffer)},
	"backfill":       {ToCoordinator, market.ByArrival, Backfilling, Always(market.ByDispatch)},
	"smallest-first": {ToCoordinator, market.BySize, Backfilling, Always(market.ByDispatch)},
	"local":          {Route: ToHome},
}

// Contacts are the agents that a broker can turn to.
type Contacts struct {
	// Home is the manager of the broker's own site.
	Home        *protocols.Agent
	Coordinator *protocols.Agent
}

// Route picks the agent that gets the request for a job.
type Route func(*market.Job, Contacts) *protocols.Agent

// ToCoordinator puts every job on the market.
func ToCoordinator(_ *market.Job, c Contacts) *protocols.Agent { return c.Coordinator }

// ToHome pushes every job into the queue of its own site.
func ToHome(_ *market.Job, c Contacts) *protocols.Agent { return c.Home }

// Overtaking is a rule for jobs behind one that does not fit.
type Overtaking uint8

const (
	// Backfilling gives the first job that does not fit a reservation, and lets others start if
	// they do not delay it.
	Backfilling Overtaking = iota
	// NoOvertaking makes the jobs of a type start strictly in order.
	NoOvertaking
)

// Conditions describe the market for one type of resource when a job of that type can start.
type Conditions struct {
	// Supply is the free cores on offer, and Demand the cores that waiting requests want.
	Supply, Demand int
	// Sellers is the number of managers that have room for the job.
	Sellers   int
	Threshold float64
}

// Negotiation picks the mechanism by which a job is placed.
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

// Rules are the settings of a market, which hold under any policy.
type Rules struct {
	// Threshold is the ratio of supply to demand above which [BySupplyAndDemand] holds a tender.
	Threshold float64
	// Pricing applies to tenders and auctions. Under any other mechanism the buyer pays the ask.
	Pricing market.Pricing
	// MaxWait is the wait after which a job goes ahead of all bids.
	MaxWait time.Duration
	// SearchLimit is the number of sellers called for a job, or [EverySeller].
	SearchLimit int
}

// EverySeller is the SearchLimit that calls all managers of a type, with or without room.
const EverySeller = -1

// DefaultRules are a second-price market that switches where supply meets demand.
func DefaultRules() Rules {
	return Rules{Threshold: 1, Pricing: market.SecondPrice, MaxWait: 48 * time.Hour, SearchLimit: 32}
}
