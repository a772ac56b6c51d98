package sim

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// namesJob reports whether a message names the job. One that does not may still belong to a
// conversation about it, as a RejectProposal does.
func namesJob(m protocols.Message, job market.JobID) bool {
	among := func(attempts []market.Attempt) bool {
		return slices.ContainsFunc(attempts, func(a market.Attempt) bool { return a.Job == job })
	}
	switch m := m.(type) {
	case interface{ Of() market.JobID }: // it embeds a market.Attempt
		return m.Of() == job
	case interface{ Terms() *protocols.Award }:
		return m.Terms().Contract.Job.ID == job
	case *protocols.Request:
		return m.Job.ID == job
	case *protocols.Result:
		return m.Contract.Job.ID == job
	case *protocols.Search:
		return m.Claim.Job.ID == job
	case *protocols.Query:
		return m.Claim.Job.ID == job
	case *protocols.CallForProposals:
		return m.Ticket.Job == job
	case *protocols.StartQuery:
		return m.Ticket.Job == job
	case *protocols.Reserve:
		return m.Ticket.Job == job
	case *protocols.Release:
		return m.Job == job
	case *protocols.PriceCall:
		return among(m.Attempts)
	case *protocols.PriceAnswer:
		return among(m.Attempts)
	}
	return false
}
