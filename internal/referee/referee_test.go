package referee

import (
	"testing"

	"github.com/gridmarket-go/gridmarket/protocols"
)

var buyer, seller, rival = &protocols.Agent{Name: "coordinator@a"}, &protocols.Agent{Name: "a"}, &protocols.Agent{Name: "b"}

func TestRefereeHoldsEachSellerToItsOwnTurn(t *testing.T) {
	between := func(from, to *protocols.Agent) protocols.Header {
		return protocols.Header{Sender: from, Receiver: to, Protocol: protocols.FIPAContractNet}
	}
	var referee Referee
	for i, step := range []struct {
		message protocols.Message
		allowed bool
	}{
		{&protocols.Propose{Header: between(seller, buyer)}, false},
		{&protocols.CallForProposals{Header: between(buyer, seller)}, true},
		{&protocols.Propose{Header: between(rival, buyer)}, false},
		{&protocols.Propose{Header: between(seller, buyer)}, true},
		{&protocols.Started{Header: between(seller, buyer)}, false},
		{&protocols.RejectProposal{Header: between(buyer, rival)}, false},
		{&protocols.AcceptProposal{Header: between(buyer, seller)}, true},
		{&protocols.NotStarted{Header: between(seller, buyer)}, true},
	} {
		if err := referee.Check(step.message); (err == nil) != step.allowed {
			t.Errorf("step %d: %v", i, err)
		}
	}
}
