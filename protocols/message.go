package protocols

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols/acl"
)

// Agent is a FIPA agent identifier. A host makes one for each agent, so pointers to it compare.
type Agent struct {
	Name string
	PID  *actor.PID
}

// MarshalText writes the agent's name.
func (a *Agent) MarshalText() ([]byte, error) { return []byte(a.Name), nil }

// Performative is the kind of act that a message performs, spelled as in FIPA's library of them.
type Performative string

// The performatives that the agents use.
const (
	ActAcceptProposal Performative = "accept-proposal"
	ActAgree          Performative = "agree"
	ActCancel         Performative = "cancel"
	ActCFP            Performative = "cfp"
	ActConfirm        Performative = "confirm"
	ActFailure        Performative = "failure"
	ActInform         Performative = "inform"
	ActNotUnderstood  Performative = "not-understood"
	ActPropose        Performative = "propose"
	ActQueryRef       Performative = "query-ref"
	ActRefuse         Performative = "refuse"
	ActRejectProposal Performative = "reject-proposal"
	ActRequest        Performative = "request"
)

// Valid reports whether FIPA's library has the act.
func (p Performative) Valid() bool { return acl.IsPerformative(string(p)) }

// Protocol is a kind of conversation.
type Protocol uint8

// The conversations that the agents hold. FIPA defines no sealed-bid auction, so that one is ours.
const (
	FIPARequest Protocol = iota
	FIPAQuery
	FIPAContractNet
	SealedAuction
	FIPAEnglishAuction
	FIPADutchAuction
	OverlayUpkeep
)

var protocolNames = []string{"fipa-request", "fipa-query", "fipa-contract-net", "gridmarket-auction", "fipa-auction-english", "fipa-auction-dutch", "gridmarket-overlay"}

func (p Protocol) String() string { return protocolNames[p] }

// MarshalText writes the protocol's name.
func (p Protocol) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a protocol's name.
func (p *Protocol) UnmarshalText(text []byte) error {
	i := slices.Index(protocolNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown protocol %.40q", string(text))
	}
	*p = Protocol(i)
	return nil
}

// ConversationID is chosen by the agent that starts a conversation, and repeated in all its messages.
type ConversationID struct{ high, low uint64 } // a UUID, in words that compare quickly

// FirstConversation returns the id from which an agent counts.
func FirstConversation(id uuid.UUID) ConversationID {
	return ConversationID{binary.BigEndian.Uint64(id[:]), binary.BigEndian.Uint64(id[8:])}
}

// Next returns the id after c. An agent counts up from one random id, which is cheaper than
// drawing a new one each time and just as unique.
func (c ConversationID) Next() ConversationID {
	return ConversationID{c.high, c.low + 1}
}

// Count tells apart the conversations that one agent has started.
func (c ConversationID) Count() uint64 { return c.low }

// conversationPrefix makes an id start with a letter, as an ACL word must.
const conversationPrefix = "c-"

func (c ConversationID) String() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], c.high)
	binary.BigEndian.PutUint64(id[8:], c.low)
	return conversationPrefix + id.String()
}

// MarshalText writes the id as String does.
func (c ConversationID) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what String writes.
func (c *ConversationID) UnmarshalText(text []byte) error {
	digits, prefixed := bytes.CutPrefix(text, []byte(conversationPrefix))
	id, err := uuid.ParseBytes(digits)
	if err != nil || !prefixed {
		return fmt.Errorf("%.60q is not a conversation id", string(text))
	}
	*c = FirstConversation(id)
	return nil
}

// Header holds the FIPA parameters of a message. It is in the JSON of a stored message, but not
// in the content of ACL text.
type Header struct {
	Sender       *Agent         `json:"sender,omitzero"`
	Receiver     *Agent         `json:"receiver,omitzero"`
	Conversation ConversationID `json:"conversation,omitzero"`
	Protocol     Protocol       `json:"protocol,omitzero"`
	// ReplyBy is the deadline for an answer. Zero means that there is none.
	ReplyBy market.Time `json:"reply_by,omitzero"`
	// ReplyWith is set on a message that its sender repeats until it gets a [Confirm].
	ReplyWith *Serial `json:"reply_with,omitzero"`
}

// Serial numbers the messages that one agent needs confirmed by another.
type Serial struct {
	Number uint64
	// Oldest is the lowest number that the sender still repeats. The receiver can forget all below it.
	Oldest uint64
	// Made is when the message was first sent.
	Made market.Time
}

// Head returns the header of the message that embeds it.
func (h *Header) Head() *Header { return h }

// Reply returns the header for an answer in the same conversation.
func (h *Header) Reply() (reply Header) {
	reply.Answer(h)
	return reply
}

// Answer makes h what question.Reply would return. It is quicker than copying a header.
func (h *Header) Answer(question *Header) {
	h.Address(question.Receiver, question.Sender, question.Protocol, question.Conversation)
}

// Address sets the whole header, with no deadline.
func (h *Header) Address(from, to *Agent, p Protocol, id ConversationID) {
	h.Sender, h.Receiver, h.Protocol, h.Conversation, h.ReplyBy, h.ReplyWith = from, to, p, id, 0, nil
}

// Message is anything that one agent says to another.
type Message interface {
	Head() *Header
	Performative() Performative
	// Gist says in a few words what the message's content means.
	Gist() string
}

// Confirm acknowledges the message that was sent with this serial number.
type Confirm struct {
	Header
	Number uint64 `json:"number"`
}

// NotUnderstood answers a message that its receiver has no use for. It is never answered.
type NotUnderstood struct {
	Header
	Act Performative `json:"act"`
}

// Performative implements [Message].
func (*Confirm) Performative() Performative { return ActConfirm }

// Performative implements [Message].
func (*NotUnderstood) Performative() Performative { return ActNotUnderstood }

// Gist implements [Message].
func (*Confirm) Gist() string { return "received" }

// Gist implements [Message].
func (m *NotUnderstood) Gist() string { return "unexpected " + string(m.Act) }
