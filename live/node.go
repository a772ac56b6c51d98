package live

import (
	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Node hosts some of a grid's agents in one process. A [Grid] has all of its agents on one node.
// Use a Node yourself only for agents whose partners are in other processes. All fields but Timing and
// Logger are required, and none may change once an agent has started.
type Node struct {
	System *actor.ActorSystem
	Timing agents.Timing
	// Now is the grid's clock, which must not go backwards.
	Now    func() market.Time
	Logger zerolog.Logger
	// Relay is given each message for an agent that has no PID, as it is elsewhere. It is called on the
	// sender's goroutine, once the sender has recorded all that the message rests on, and must not block.
	Relay func(protocols.Message)
	// Fail is told when an agent has panicked. That agent then handles no more messages.
	Fail func(error)
}

// NewHost gives an agent an address, so that others can be made to know it before it starts.
func (n *Node) NewHost(name string) *Host {
	pid := n.System.NewLocalPID("gridmarket" + n.System.ProcessRegistry.NextId())
	return &Host{node: n, Agent: protocols.Agent{Name: name, PID: pid}, reached: make(chan struct{}, 3), turns: make(dispatcher, 2)}
}
