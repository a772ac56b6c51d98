// Package referee lets tests hold the agents to the rules of their conversations.
package referee

import (
	"fmt"
	"slices"

	"github.com/gridmarket-go/gridmarket/protocols"
)

// opens marks, among the acts that another may follow, that it may also be the first.
const opens protocols.Performative = ""

// follows says, for each act of a protocol, which acts it may come after.
var follows = map[protocols.Protocol]map[protocols.Performative][]protocols.Performative{
	protocols.FIPARequest: {
		protocols.ActRequest: {opens},
		protocols.ActAgree:   {protocols.ActRequest},
		protocols.ActRefuse:  {protocols.ActRequest},
		protocols.ActInform:  {protocols.ActRequest},
		protocols.ActFailure: {protocols.ActRequest},
		protocols.ActCancel:  {protocols.ActRequest},
		protocols.ActPropose: {protocols.ActRequest}, // a new bid
	},
	protocols.FIPAQuery: {
		protocols.ActQueryRef: {opens},
		protocols.ActInform:   {protocols.ActQueryRef},
		protocols.ActRefuse:   {protocols.ActQueryRef},
	},
	protocols.FIPAContractNet: {
		protocols.ActCFP:            {opens},
		protocols.ActPropose:        {protocols.ActCFP},
		protocols.ActRefuse:         {protocols.ActCFP},
		protocols.ActAcceptProposal: {protocols.ActPropose},
		protocols.ActRejectProposal: {protocols.ActPropose},
		protocols.ActInform:         {protocols.ActAcceptProposal},
		protocols.ActFailure:        {protocols.ActAcceptProposal},
	},
	protocols.SealedAuction: {
		protocols.ActCFP:            {opens},
		protocols.ActPropose:        {protocols.ActCFP},
		protocols.ActAcceptProposal: {protocols.ActPropose},
		protocols.ActRejectProposal: {protocols.ActPropose},
	},
	protocols.OverlayUpkeep:      {protocols.ActInform: {opens}},
	protocols.FIPAEnglishAuction: openAuction,
	protocols.FIPADutchAuction:   openAuction,
}

// In an open auction a standing bid answers for a silent broker, so a verdict can follow the call itself.
var openAuction = map[protocols.Performative][]protocols.Performative{
	protocols.ActInform:         {opens},
	protocols.ActCFP:            {protocols.ActInform},
	protocols.ActPropose:        {protocols.ActCFP},
	protocols.ActRefuse:         {protocols.ActCFP},
	protocols.ActAcceptProposal: {protocols.ActCFP},
	protocols.ActRejectProposal: {protocols.ActCFP},
}

// Referee checks that messages, taken in the order in which they were sent, keep to the rules of
// their conversations. It remembers every conversation. The zero value is ready to use.
type Referee struct {
	said map[utterance]bool
}

type utterance struct {
	conversation protocols.ConversationID
	// party is the manager in a contract net, which is a separate dialogue with each of them.
	party *protocols.Agent
	act   protocols.Performative
}

// Check records m, and returns an error if nothing said so far allows it.
func (r *Referee) Check(m protocols.Message) error {
	h, act := m.Head(), m.Performative()
	if act == protocols.ActConfirm || act == protocols.ActNotUnderstood {
		return nil
	}
	u := utterance{conversation: h.Conversation, act: act}
	if h.Protocol == protocols.FIPAContractNet {
		u.party = h.Sender
		if act == protocols.ActCFP || act == protocols.ActAcceptProposal || act == protocols.ActRejectProposal {
			u.party = h.Receiver
		}
	}
	if !slices.ContainsFunc(follows[h.Protocol][act], func(earlier protocols.Performative) bool {
		return earlier == opens || r.said[utterance{u.conversation, u.party, earlier}]
	}) {
		return fmt.Errorf("%s sent %s (%s) out of turn in %v %v", h.Sender.Name, act, m.Gist(), h.Protocol, h.Conversation)
	}
	if r.said == nil {
		r.said = map[utterance]bool{}
	}
	r.said[u] = true
	return nil
}
