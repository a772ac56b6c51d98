package protocols

import (
	"fmt"

	"github.com/gridmarket-go/gridmarket/market"
)

// State is what a manager says of one of its resources.
type State struct {
	// Resource is its place among the manager's resources.
	Resource int `json:"resource"`
	// Sequence rises with each State of the resource, so that a late one can be ignored.
	Sequence uint64     `json:"sequence"`
	Lot      market.Lot `json:"lot"`
	// Queued is the cores that the jobs in the site's own queue wait for.
	Queued int `json:"queued,omitempty"`
	// ReservedBy is the coordinator that asked for the lot's reservation, or nil if the site's queue made it.
	ReservedBy *Agent `json:"reserved_by,omitempty"`
	Closed     bool   `json:"closed,omitempty"`
}

// Advert puts the free cores of a resource up for auction, with its ask as the reserve price.
// The call stands until a later State replaces it, and silence means no bid. Each resource has one
// such conversation for as long as it is on offer.
type Advert struct {
	Header
	State
	// Ended is the attempt whose end led to this advert, if any.
	Ended market.Attempt `json:"ended,omitzero"`
	// Learning says that the ask may change with the news, which asks for a [Bulletin].
	Learning bool `json:"learning,omitempty"`
}

// WinningBid proposes to the seller a job that won some of its lot, and the price.
type WinningBid struct {
	Header
	Award
}

// Performative implements [Message].
func (*Advert) Performative() Performative { return ActCFP }

// Performative implements [Message].
func (*WinningBid) Performative() Performative { return ActPropose }

// Gist describes the state in any message that consists of one.
func (s *State) Gist() string {
	if s.Closed {
		return "closed"
	}
	gist := fmt.Sprintf("%s free, ask %.4g", cores(s.Lot.Free.Cores), s.Lot.Ask)
	if r := s.Lot.Reservation; r.Held {
		gist += fmt.Sprintf(", reserved for job %d %s with %d spare", r.For.Job, when(r.Start), r.Spare.Cores)
	}
	return gist
}
