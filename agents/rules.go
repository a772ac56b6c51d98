package agents

import (
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Rules are the settings of a market.
type Rules struct {
	// Threshold is the ratio of supply to demand above which [BySupplyAndDemand] holds a tender.
	Threshold float64
	// Pricing applies to tenders and sealed auctions.
	Pricing market.Pricing
	// Auction is the form of auctions. In an open one the price moves, in each round, by the share
	// Step of the highest opening bid.
	Auction AuctionForm
	Step    float64
	// Period is the time between two bulletins to the traders that learn.
	Period time.Duration
	// MaxWait is the wait after which a job goes ahead of all bids.
	MaxWait time.Duration
	// FairTurns, unless zero, lets the user with less recent use go first between equal bids, and is the
	// half-life of that use. A job's wait then counts from when it is the next of its user's.
	FairTurns time.Duration
	// SearchLimit is the number of sellers called for a job, or [EverySeller].
	SearchLimit int
	// Attempts is how often the sites found for a pushed job are asked, a period apart, before it is rejected.
	Attempts  int
	Balancing Balancing
}

// Balancing is how coordinators, or migrating managers, compare their loads.
type Balancing struct {
	// Threshold is the share of its cores in use or waited for, above which a coordinator hands jobs off.
	Threshold float64
	// In each Period a loaded agent asks so many Peers, drawn at random, or [EveryPeer].
	Period time.Duration
	Peers  int
	// Most is how many jobs a peer is handed in one period. Zero means any number.
	Most int
}

// EveryPeer is the number of Peers that means all.
const EveryPeer = -1

// AuctionForm is the way in which bids are collected.
type AuctionForm uint8

const (
	// Sealed clears the standing bids at once.
	Sealed AuctionForm = iota
	// English calls rising prices until the jobs that are left all fit.
	English
	// Dutch calls falling prices until a job accepts one.
	Dutch
)

// EverySeller is the SearchLimit that calls all managers of a type, with or without room.
const EverySeller = -1

// DefaultRules are a sealed, second-price market that switches where supply meets demand.
func DefaultRules() Rules {
	return Rules{
		Threshold: 1, Pricing: market.SecondPrice, Step: 0.02, Period: time.Minute, MaxWait: 48 * time.Hour, SearchLimit: 32,
		Attempts: 1, Balancing: Balancing{Threshold: 0.85, Period: 10 * time.Second, Peers: EveryPeer},
	}
}

// RuleError says which of the [Rules] is wrong.
type RuleError struct {
	// Field is its name, such as "Balancing.Period".
	Field, Problem string
}

func (e *RuleError) Error() string { return e.Field + " " + e.Problem }

// Validate returns a *[RuleError] for the first rule that no market can work by.
func (r *Rules) Validate() error {
	const longestPeriod = 36 * 24 * time.Hour
	b := &r.Balancing
	for _, rule := range []struct {
		holds          bool
		field, problem string
	}{
		{r.Threshold >= 0, "Threshold", "must not be negative"},
		{r.Auction <= Dutch, "Auction", "must be Sealed, English or Dutch"},
		{r.Step >= 0.001 && r.Step <= 1, "Step", "must be between 0.001 and 1"},
		{r.Period > 0, "Period", "must be above 0"},
		{r.MaxWait >= 0, "MaxWait", "must not be negative"},
		{r.FairTurns >= 0, "FairTurns", "must not be negative"},
		{r.SearchLimit > 0 || r.SearchLimit == EverySeller, "SearchLimit", "must be at least 1, or all"},
		{r.Attempts >= 1 && r.Attempts <= 1000, "Attempts", "must be between 1 and 1000"},
		{b.Threshold >= 0, "Balancing.Threshold", "must not be negative"},
		{b.Period >= time.Millisecond && b.Period <= longestPeriod, "Balancing.Period", "must be between 1ms and 36 days"},
		{b.Peers > 0 || b.Peers == EveryPeer, "Balancing.Peers", "must be at least 1, or all"},
		{b.Most >= 0, "Balancing.Most", "must not be negative"},
	} {
		if !rule.holds {
			return &RuleError{rule.field, rule.problem}
		}
	}
	return nil
}
