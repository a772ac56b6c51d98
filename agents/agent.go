package agents

import (
	"math/rand/v2"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// agent is what the four have in common: a clock, deadlines, and ways to send.
type agent struct {
	Identity
	// ctx and now belong to the message being handled.
	ctx actor.Context
	now market.Time

	conversation protocols.ConversationID
	agenda       agenda
	courier      courier
	upkeep       deadline
	liaison      liaison
	// born is when this life of the agent began.
	born   market.Time
	random *rand.Rand
}

func newAgent(id Identity) agent {
	if id.Spares == nil {
		id.Spares = &Spares{}
	}
	return agent{Identity: id, born: id.Host.Now(), conversation: protocols.FirstConversation(id.Host.NewID()), agenda: agenda{alarm: market.Never}}
}

// begin returns the message to handle, or nil if the courier has dealt with it.
func (a *agent) begin(ctx actor.Context) any {
	a.ctx, a.now = ctx, a.Host.Now()
	if a.Timing.Lease == 0 {
		return ctx.Message()
	}
	if !a.upkeep.pending() {
		a.schedule(&a.upkeep, a.now.Add(a.Timing.upkeep()), upkeepDue{})
	}
	return a.sift(ctx.Message())
}

// stream returns the agent's own stream of random numbers.
func (a *agent) stream() *rand.Rand {
	if a.random == nil {
		a.random = a.Host.NewRandom()
	}
	return a.random
}

// fromEarlierLife reports whether a message may have been handled before a crash, and forgotten.
func (a *agent) fromEarlierLife(h *protocols.Header) bool {
	return h.ReplyWith != nil && h.ReplyWith.Made < a.born
}

// upkeepDue owns the deadline that comes round for as long as contracts are leases.
type upkeepDue struct{}

// open starts a conversation.
func (a *agent) open(p protocols.Protocol, with *protocols.Agent) protocols.Header {
	a.conversation = a.conversation.Next()
	return a.resume(p, a.conversation, with)
}

// resume continues a conversation.
func (a *agent) resume(p protocols.Protocol, id protocols.ConversationID, with *protocols.Agent) protocols.Header {
	return protocols.Header{Sender: a.Self, Receiver: with, Protocol: p, Conversation: id}
}

// send is for messages whose loss a deadline or a later message makes good. See also deliver.
func (a *agent) send(m protocols.Message) { a.ctx.Send(m.Head().Receiver.PID, m) }

// unexpected answers an agent's message that has no place here, and ignores protoactor's own.
func (a *agent) unexpected(message any) {
	switch m := message.(type) {
	case *protocols.NotUnderstood:
		a.Host.Logger().Warn().Str("agent", a.Self.Name).Str("by", m.Sender.Name).Str("act", string(m.Act)).
			Msg("a message was not understood")
	case protocols.Message:
		a.send(&protocols.NotUnderstood{Header: m.Head().Reply(), Act: m.Performative()})
	}
}
