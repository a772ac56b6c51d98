package protocols

import (
	"fmt"

	"github.com/gridmarket-go/gridmarket/market"
)

// Listing is a resource in a searcher's directory.
type Listing struct {
	// Number counts the resources that the coordinator has heard of, from 0.
	Number int        `json:"number"`
	Seller *Agent     `json:"seller"`
	Lot    market.Lot `json:"lot"`
	// Silent says that the seller missed a deadline and has not been heard from since.
	Silent bool `json:"silent,omitempty"`
	// Closed says that the resource takes no more jobs.
	Closed bool `json:"closed,omitempty"`
}

// Search asks a searcher for the best sellers of a job.
type Search struct {
	Header
	Claim market.Claim `json:"claim"`
	// Later asks for resources that could reserve for the job, in place of those with room now.
	Later bool `json:"later,omitempty"`
	// Changes are the adverts since the last search, less the awards that are still in flight.
	Changes []Listing `json:"changes,omitempty"`
}

// Found lists the best resource of each seller found, cheapest first.
type Found struct {
	Header
	Listings []int `json:"listings"`
	// Others are the remaining sellers of the type, where the search has no limit.
	Others []int `json:"others,omitempty"`
	// Unserved says why no resource could serve the job even if all were idle, where that is so.
	Unserved string `json:"unserved,omitempty"`
}

func (*Search) Performative() Performative { return ActQueryRef }
func (*Found) Performative() Performative  { return ActInform }

func (m *Search) Gist() string {
	if m.Later {
		return fmt.Sprintf("who could reserve for job %d?", m.Claim.Job.ID)
	}
	return fmt.Sprintf("who has room for job %d?", m.Claim.Job.ID)
}

func (m *Found) Gist() string {
	if m.Unserved != "" {
		return m.Unserved
	}
	return fmt.Sprintf("sellers found: %d", len(m.Listings))
}
