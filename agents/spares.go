package agents

import (
	"github.com/gridmarket-go/gridmarket/internal/spare"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Spares lets agents that share a goroutine reuse their most frequent messages. No agent refers to
// a message after handling it, so a host that delivers each exactly once may then hand it to Keep.
type Spares struct {
	requests   spare.Stack[protocols.Request]
	searches   spare.Stack[protocols.Search]
	findings   spare.Stack[protocols.Found]
	calls      spare.Stack[protocols.CallForProposals]
	proposals  spare.Stack[protocols.Propose]
	accepts    spare.Stack[protocols.AcceptProposal]
	rejections spare.Stack[protocols.RejectProposal]
	bids       spare.Stack[protocols.WinningBid]
	starts     spare.Stack[protocols.Started]
	awards     spare.Stack[protocols.Awarded]
	results    spare.Stack[protocols.Result]
	adverts    spare.Stack[protocols.Advert]
}

// Keep takes a message that has been handled.
func (s *Spares) Keep(message any) {
	switch m := message.(type) {
	case *protocols.Request:
		s.requests.Put(m)
	case *protocols.Search:
		s.searches.Put(m)
	case *protocols.Found:
		s.findings.Put(m)
	case *protocols.CallForProposals:
		s.calls.Put(m)
	case *protocols.Propose:
		s.proposals.Put(m)
	case *protocols.AcceptProposal:
		s.accepts.Put(m)
	case *protocols.RejectProposal:
		s.rejections.Put(m)
	case *protocols.WinningBid:
		s.bids.Put(m)
	case *protocols.Started:
		s.starts.Put(m)
	case *protocols.Awarded:
		s.awards.Put(m)
	case *protocols.Result:
		s.results.Put(m)
	case *protocols.Advert:
		s.adverts.Put(m)
	}
}
