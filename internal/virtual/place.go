package virtual

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Place is where one agent lives in a world. It is that agent's host.
type Place struct {
	Agent protocols.Agent
	// Processing is the time that the agent needs for each message, one after another.
	Processing time.Duration
	// Colleague is an agent in the same process, whose messages need no Processing.
	Colleague *Place

	world     *World
	node      network.Node
	invoker   actor.MessageInvoker
	busyUntil market.Time
	lastAlarm market.Time
	// reusesMessages is false where senders keep their messages to repeat them.
	reusesMessages bool
}

// NewPlace makes room for an agent at a node, so that others can be given its name before it is spawned.
func (w *World) NewPlace(name string, node network.Node) *Place {
	p := &Place{world: w, node: node, Agent: protocols.Agent{Name: name, PID: w.system.NewLocalPID(strconv.Itoa(len(w.places)))}}
	w.places = append(w.places, p)
	return p
}

// Identity returns what the agent that lives here is made with.
func (p *Place) Identity(timing agents.Timing) agents.Identity {
	p.reusesMessages = timing.Lease == 0
	return agents.Identity{Self: &p.Agent, Host: p, Timing: timing, Spares: &p.world.spares}
}

// Crash makes the agent drop all that reaches it, until another is spawned in its place.
func (p *Place) Crash() { p.invoker, p.busyUntil, p.lastAlarm = nobody{}, 0, 0 }

type nobody struct{ actor.MessageInvoker }

func (nobody) InvokeUserMessage(any) {}

// Hand has the agent handle a message from its host before the call returns.
func (p *Place) Hand(message any) { p.world.invoke(p, message) }

// Spawn starts the actor that lives here.
func (p *Place) Spawn(a actor.Actor) {
	if p.invoker != nil {
		p.world.system.ProcessRegistry.Remove(p.Agent.PID)
	}
	props := actor.PropsFromProducer(func() actor.Actor { return a }, actor.WithMailbox(func() actor.Mailbox { return (*mailbox)(p) }))
	if _, err := p.world.system.Root.SpawnNamed(props, p.Agent.PID.Id); err != nil {
		panic(fmt.Sprintf("spawning %s: %v: is an earlier world still open?", p.Agent.Name, err))
	}
}

// Now implements agents.Host.
func (p *Place) Now() market.Time { return p.world.now }

// WakeAt implements agents.Host.
func (p *Place) WakeAt(t market.Time) {
	// An agent asks again for a distant alarm after each nearer one, which would fill the heap.
	if t != p.lastAlarm || t <= p.world.now {
		p.lastAlarm = max(p.lastAlarm, t)
		p.world.timer(t, late, p, agents.Alarm(t))
	}
}

// NewID implements agents.Host.
func (p *Place) NewID() uuid.UUID { return uuid.Must(uuid.NewRandomFromReader(p.world.ids)) }

// NewRandom implements agents.Host.
func (p *Place) NewRandom() *rand.Rand {
	return rand.New(rand.NewPCG(p.world.ids.Uint64(), p.world.ids.Uint64()))
}

// Logger implements agents.Host.
func (p *Place) Logger() *zerolog.Logger { return &p.world.logger }

// mailbox posts into the world's event queue in place of a queue and a goroutine of its own.
type mailbox Place

func (m *mailbox) PostUserMessage(message any) { m.world.post((*Place)(m), message) }

// PostSystemMessage only ever gets actor.Started, which protoactor passes on like any other message.
// After a crash it must come before whatever is on its way.
func (m *mailbox) PostSystemMessage(message any) {
	if m.world.wired {
		(*Place)(m).Hand(message)
	} else {
		m.world.post((*Place)(m), message)
	}
}

func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.invoker = invoker
}
func (m *mailbox) Start()                {}
func (m *mailbox) UserMessageCount() int { return 0 }
