package protocols_test

import (
	"strings"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

var buyer, seller, rival = &protocols.Agent{Name: "coordinator@a"}, &protocols.Agent{Name: "1st lab (Mérida)"}, &protocols.Agent{Name: "b"}

func TestText(t *testing.T) {
	h := protocols.Header{Sender: buyer, Receiver: seller, ReplyBy: market.Time(90*time.Second + 5*time.Millisecond), ReplyWith: &protocols.Serial{Number: 7, Oldest: 6}}
	got, err := protocols.Text(&protocols.Cancel{Header: h, Attempt: market.Attempt{Job: 3, Number: 1}}, market.Time(time.Second))
	want := `(cancel :sender (agent-identifier :name coordinator@a) :receiver (set (agent-identifier :name %31st%20lab%20%28M%C3%A9rida%29))` +
		` :protocol fipa-request :conversation-id c-00000000-0000-0000-0000-000000000000 :reply-by 19700101T000130005Z :reply-with 7 :X-oldest 6 :X-made 0.000000` +
		` :X-sent 1.000000 :language json :ontology gridmarket :content "{\"Cancel\":{\"job\":3,\"attempt\":1}}")`
	if err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestContentWithABackslashIsCounted(t *testing.T) {
	got, err := protocols.Text(&protocols.RejectProposal{Header: protocols.Header{Sender: buyer, Receiver: rival}, Reason: `a\`}, 0)
	if want := `:content #35"{"RejectProposal":{"reason":"a\\"}})`; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRefereeHoldsEachSellerToItsOwnTurn(t *testing.T) {
	between := func(from, to *protocols.Agent) protocols.Header {
		return protocols.Header{Sender: from, Receiver: to, Protocol: protocols.FIPAContractNet}
	}
	var referee protocols.Referee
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
