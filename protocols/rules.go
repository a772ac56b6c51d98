package protocols

import (
	"fmt"
	"slices"
)

// opens marks, among the acts that another may follow, that it may also be the first.
const opens Performative = ""

// follows says, for each act of a protocol, which acts it may come after.
var follows = map[Protocol]map[Performative][]Performative{
	FIPARequest: {
		ActRequest: {opens},
		ActAgree:   {ActRequest},
		ActRefuse:  {ActRequest},
		ActInform:  {ActRequest},
		ActFailure: {ActRequest},
		ActCancel:  {ActRequest},
		ActPropose: {ActRequest}, // a new bid
	},
	FIPAQuery: {
		ActQueryRef: {opens},
		ActInform:   {ActQueryRef},
		ActRefuse:   {ActQueryRef},
	},
	FIPAContractNet: {
		ActCFP:            {opens},
		ActPropose:        {ActCFP},
		ActRefuse:         {ActCFP},
		ActAcceptProposal: {ActPropose},
		ActRejectProposal: {ActPropose},
		ActInform:         {ActAcceptProposal},
		ActFailure:        {ActAcceptProposal},
	},
	SealedAuction: {
		ActCFP:            {opens},
		ActPropose:        {ActCFP},
		ActAcceptProposal: {ActPropose},
		ActRejectProposal: {ActPropose},
	},
	OverlayUpkeep:      {ActInform: {opens}},
	FIPAEnglishAuction: openAuction,
	FIPADutchAuction:   openAuction,
}

// In an open auction a standing bid answers for a silent broker, so a verdict can follow the call itself.
var openAuction = map[Performative][]Performative{
	ActInform:         {opens},
	ActCFP:            {ActInform},
	ActPropose:        {ActCFP},
	ActRefuse:         {ActCFP},
	ActAcceptProposal: {ActCFP},
	ActRejectProposal: {ActCFP},
}

// Referee checks that messages, taken in the order in which they were sent, keep to the rules of
// their conversations. It remembers every conversation. The zero value is ready to use.
type Referee struct {
	said map[utterance]bool
}

type utterance struct {
	conversation ConversationID
	// party is the manager in a contract net, which is a separate dialogue with each of them.
	party *Agent
	act   Performative
}

// Check records m, and returns an error if nothing said so far allows it.
func (r *Referee) Check(m Message) error {
	h, act := m.Head(), m.Performative()
	if act == ActConfirm || act == ActNotUnderstood {
		return nil
	}
	u := utterance{conversation: h.Conversation, act: act}
	if h.Protocol == FIPAContractNet {
		u.party = h.Sender
		if act == ActCFP || act == ActAcceptProposal || act == ActRejectProposal {
			u.party = h.Receiver
		}
	}
	if !slices.ContainsFunc(follows[h.Protocol][act], func(earlier Performative) bool {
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
