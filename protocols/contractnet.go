package protocols

import (
	"fmt"

	"github.com/gridmarket-go/gridmarket/market"
)

// Ticket goes out with a question to several managers and comes back with each answer.
type Ticket struct {
	Job market.JobID `json:"job"`
	// Seat is the manager's place among those asked.
	Seat int `json:"seat"`
	// Asked lets the coordinator learn, even from a late answer, how long answers take.
	Asked market.Time `json:"asked"`
}

// CallForProposals opens a tender. A manager that proposes holds the cores until it hears the
// verdict, but no longer than twice the time that the call allows for answers.
type CallForProposals struct {
	Header
	Ticket Ticket       `json:"ticket"`
	Claim  market.Claim `json:"claim"`
}

// Propose offers to start the job now.
type Propose struct {
	Header
	Ticket   Ticket       `json:"ticket"`
	Resource int          `json:"resource"`
	Offer    market.Offer `json:"offer"`
}

// Refuse declines a call. It brings adverts, since the caller's must be out of date.
type Refuse struct {
	Header
	Ticket  Ticket  `json:"ticket"`
	Adverts []State `json:"adverts"`
}

// Award hands a job to a manager.
type Award struct {
	Contract *market.Contract `json:"contract"`
	Resource int              `json:"resource"`
	Rank     market.Rank      `json:"rank"`
	// Counted, Ask and Bid are what the coordinator went by.
	Counted market.Balance `json:"counted,omitzero"`
	Ask     market.Rate    `json:"ask"`
	Bid     market.Rate    `json:"bid"`
	// Broker gets the result, in the conversation of its Request.
	Broker   *Agent         `json:"broker"`
	Request  ConversationID `json:"request"`
	LeaseEnd market.Time    `json:"lease_end,omitzero"`
	History  *History       `json:"history,omitempty"`
}

// AcceptProposal awards a tender.
type AcceptProposal struct {
	Header
	Award
}

// RejectProposal frees the cores that a manager holds for a proposal.
type RejectProposal struct {
	Header
	Reason Rejection `json:"reason"`
}

// Rejection is the reason why a proposal was not accepted.
type Rejection string

// The reasons for a [RejectProposal].
const (
	Outbid    Rejection = "another offer won"
	Late      Rejection = "too late"
	Withdrawn Rejection = "the request was withdrawn"
)

// Valid reports whether r is one of the named reasons.
func (r Rejection) Valid() bool { return r == Outbid || r == Late || r == Withdrawn }

// Started answers an award: the job runs or, after an [Assign], is queued. It is an inform in a
// tender, and in an auction the seller's accept-proposal.
type Started struct {
	Header
	market.Attempt
	Advert State `json:"advert"`
}

// NotStarted answers an award that the manager cannot honour. It is a failure in a tender, and in
// an auction the seller's reject-proposal.
type NotStarted struct {
	Header
	market.Attempt
	Advert State `json:"advert"`
	// Full says that the site has as many guest jobs as it allows.
	Full bool `json:"full,omitempty"`
}

// Performative implements [Message].
func (*CallForProposals) Performative() Performative { return ActCFP }

// Performative implements [Message].
func (*Propose) Performative() Performative { return ActPropose }

// Performative implements [Message].
func (*Refuse) Performative() Performative { return ActRefuse }

// Performative implements [Message].
func (*AcceptProposal) Performative() Performative { return ActAcceptProposal }

// Performative implements [Message].
func (*RejectProposal) Performative() Performative { return ActRejectProposal }

// Performative implements [Message].
func (m *Started) Performative() Performative {
	if m.Protocol == SealedAuction {
		return ActAcceptProposal
	}
	return ActInform
}

// Performative implements [Message].
func (m *NotStarted) Performative() Performative {
	if m.Protocol == SealedAuction {
		return ActRejectProposal
	}
	return ActFailure
}

// Gist implements [Message].
func (m *CallForProposals) Gist() string {
	return fmt.Sprintf("tender for job %d, %s", m.Ticket.Job, cores(m.Claim.Job.Cores))
}

// Gist implements [Message].
func (m *Propose) Gist() string { return fmt.Sprintf("job %d for %.4g", m.Ticket.Job, m.Offer.Ask) }

// Gist implements [Message].
func (m *Refuse) Gist() string { return fmt.Sprintf("no room for job %d", m.Ticket.Job) }

// Gist implements [Message].
func (m *RejectProposal) Gist() string { return string(m.Reason) }

// Gist implements [Message].
func (m *Started) Gist() string {
	if m.Protocol == FIPARequest {
		return fmt.Sprintf("%v queued", m.Attempt)
	}
	return fmt.Sprintf("%v started", m.Attempt)
}

// Gist implements [Message].
func (m *NotStarted) Gist() string { return fmt.Sprintf("%v not started", m.Attempt) }

// Terms returns the award that a message embeds.
func (a *Award) Terms() *Award { return a }

// Gist describes the award in either kind of message that carries one.
func (a *Award) Gist() string {
	return fmt.Sprintf("%v at %.4g", a.Contract.Attempt(), a.Contract.Price)
}
