package protocols

import (
	"fmt"

	"github.com/gridmarket-go/gridmarket/market"
)

// Listing is a resource in a searcher's directory.
type Listing struct {
	// Number counts the resources that the coordinator has heard of, from 0.
	Number int    `json:"number"`
	Seller *Agent `json:"seller"`
	// Resource is its place among the seller's, and Auction the conversation of its adverts.
	Resource int            `json:"resource"`
	Auction  ConversationID `json:"auction"`
	Lot      market.Lot     `json:"lot"`
	// Standing is the seller's place under its coordinator's policy. The lowest is [Foremost].
	Standing float64 `json:"standing,omitempty"`
	// Silent says that the seller missed a deadline and has not been heard from since.
	Silent bool `json:"silent,omitempty"`
	// Closed says that the resource takes no more jobs.
	Closed bool `json:"closed,omitempty"`
}

// Search asks a searcher for the best sellers of a job.
type Search struct {
	Header
	Claim market.Claim `json:"claim"`
	Want  Want         `json:"want"`
	Scope Scope        `json:"scope,omitempty"`
	// Except lists sellers that have turned the job away.
	Except []*Agent `json:"except,omitempty"`
	// Changes are the adverts since the last search, less the awards that are still in flight.
	Changes []Listing `json:"changes,omitempty"`
}

// Update brings a searcher changes that other searchers may ask about before its coordinator does.
type Update struct {
	Header
	Changes []Listing `json:"changes"`
}

// Performative implements [Message].
func (*Update) Performative() Performative { return ActRequest }

// Gist implements [Message].
func (m *Update) Gist() string {
	return fmt.Sprintf("list the changes to resources: %d", len(m.Changes))
}

// Want is what a [Search] needs of a resource.
type Want string

// The kinds of search.
const (
	// Room is to start the job now.
	Room Want = "has room for"
	// Reservation is to keep room for it.
	Reservation Want = "could reserve for"
	// Service is to run it at some time.
	Service Want = "could run"
)

// Valid reports whether w is one of the named kinds.
func (w Want) Valid() bool { return w == Room || w == Reservation || w == Service }

// Scope says which of the sellers that meet a [Search] are to be listed.
type Scope string

// The scopes of a search.
const (
	// Best is the cheapest, up to the searcher's limit.
	Best Scope = ""
	// All lifts that limit.
	All Scope = "all"
	// Foremost is the one with the lowest standing.
	Foremost Scope = "foremost"
	// Any is one drawn at random.
	Any Scope = "any"
)

// Valid reports whether s is one of the named scopes.
func (s Scope) Valid() bool { return s == Best || s == All || s == Foremost || s == Any }

// Found lists the best resource of each seller found, cheapest first.
type Found struct {
	Header
	Listings []int `json:"listings"`
	// Others are the remaining sellers of the type, where the search has no limit.
	Others []int `json:"others,omitempty"`
	// Excepted says that none is listed only because of the search's Except.
	Excepted bool `json:"excepted,omitempty"`
	// Unserved says why no resource could serve the job even if all were idle, where that is so.
	Unserved string `json:"unserved,omitempty"`
	// PricedOut says that the cause is only the bid and the asks: some resource costs less than the job is worth.
	PricedOut bool `json:"priced_out,omitempty"`
}

// Performative implements [Message].
func (*Search) Performative() Performative { return ActQueryRef }

// Performative implements [Message].
func (*Found) Performative() Performative { return ActInform }

// Gist implements [Message].
func (m *Search) Gist() string {
	return fmt.Sprintf("who %s job %d?", m.Want, m.Claim.Job.ID)
}

// Gist implements [Message].
func (m *Found) Gist() string {
	if m.Unserved != "" {
		return m.Unserved
	}
	return fmt.Sprintf("sellers found: %d", len(m.Listings))
}
