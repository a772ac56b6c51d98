package protocols

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
)

// Names reports whether a message names the job. One that does not may still belong to a
// conversation about it, as a [RejectProposal] does.
func Names(m Message, job market.JobID) bool {
	among := func(attempts []market.Attempt) bool {
		return slices.ContainsFunc(attempts, func(a market.Attempt) bool { return a.Job == job })
	}
	switch m := m.(type) {
	case interface{ Of() market.JobID }: // it embeds a market.Attempt
		return m.Of() == job
	case interface{ Terms() *Award }:
		return m.Terms().Contract.Job.ID == job
	case *Request:
		return m.Job.ID == job
	case *Result:
		return m.Contract.Job.ID == job
	case *Search:
		return m.Claim.Job.ID == job
	case *Query:
		return m.Claim.Job.ID == job
	case *CallForProposals:
		return m.Ticket.Job == job
	case *StartQuery:
		return m.Ticket.Job == job
	case *Reserve:
		return m.Ticket.Job == job
	case *Release:
		return m.Job == job
	case *PriceCall:
		return among(m.Attempts)
	case *PriceAnswer:
		return among(m.Attempts)
	}
	return false
}

// Terms returns the award that a message embeds.
func (a *Award) Terms() *Award { return a }
