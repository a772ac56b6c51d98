// Package virtual runs protoactor actors in virtual time, on one goroutine, over a modelled network.
// The same input gives the same order of events.
package virtual

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// ErrEndOfTime reports an event too far ahead for the clock.
var ErrEndOfTime = errors.New("the simulation runs past the 292 years that its clock can count")

// Action is something that happens at a set time outside any agent.
type Action interface{ Happen() }

// World is one simulation.
type World struct {
	// Observe, if set, sees each message between agents as it is sent. It must not keep the message.
	Observe func(protocols.Message)
	// Tamper, if set, gives a message between two nodes one extra delay for each copy that arrives.
	// The agents must then use leases.
	Tamper func(protocols.Message) []time.Duration
	// Interrupted, if set, is asked every few thousand events. An error from it stops the world.
	Interrupted func() error
	// Messages counts those that agents have sent each other.
	Messages int64

	system  *actor.ActorSystem
	network *network.Network
	logger  zerolog.Logger
	ids     *rand.ChaCha8
	places  []*Place
	spares  agents.Spares

	now    market.Time
	events events
	// sender is the agent that is handling a message, if any.
	sender *Place
	// wired is false while the agents start up, which takes no time.
	wired   bool
	stopped bool
	err     error
}

// NewSystem returns an actor system for worlds to use, one after another. Making one is costly.
func NewSystem() *actor.ActorSystem {
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
}

// NewWorld returns a world at time 0. Without a network, messages take no time.
func NewWorld(system *actor.ActorSystem, net *network.Network, ids *rand.ChaCha8) *World {
	return &World{system: system, network: net, ids: ids, logger: zerolog.Nop()}
}

// Close takes the world's actors out of the actor system.
func (w *World) Close() {
	for _, p := range w.places {
		w.system.ProcessRegistry.Remove(p.Agent.PID)
	}
}

// Now returns the virtual time.
func (w *World) Now() market.Time { return w.now }

// Tell sends an agent a message from its host, which takes no time.
func (w *World) Tell(to *Place, message any) {
	sender := w.sender
	w.sender = nil
	w.system.Root.Send(to.Agent.PID, message)
	w.sender = sender
}

// FirstAt schedules an action ahead of all messages of that instant.
func (w *World) FirstAt(t market.Time, a Action) { w.timer(t, early, nil, a) }

// LastAt schedules an action behind all messages of that instant, even those yet to be sent.
func (w *World) LastAt(t market.Time, a Action) { w.timer(t, late, nil, a) }

func (w *World) timer(t market.Time, c class, to *Place, payload any) {
	if t == market.Never {
		w.Stop(ErrEndOfTime)
	}
	w.events.addTimer(max(t, w.now), c, to, payload)
}

// Stop makes Run return err once the current event is over.
func (w *World) Stop(err error) {
	if !w.stopped {
		w.stopped, w.err = true, err
	}
}

// Boot lets the spawned agents get to know each other before the clock starts.
func (w *World) Boot() {
	for w.events.instant.len() > 0 {
		w.step()
	}
	w.wired = true
}

// eventsPerLook is the number of events between two calls of Interrupted: about a millisecond's work.
const eventsPerLook = 4096

// Run handles events until there are none, or until Stop.
func (w *World) Run() error {
	for n := 1; !w.stopped && w.step(); n++ {
		if n%eventsPerLook == 0 && w.Interrupted != nil {
			if err := w.Interrupted(); err != nil {
				w.Stop(err)
			}
		}
	}
	return w.err
}

func (w *World) step() bool {
	e := w.events.next()
	if e == nil {
		return false
	}
	w.now = e.at
	switch to := e.to; {
	case to == nil:
		e.payload.(Action).Happen()
	case e.node == delivered:
		w.invoke(to, e.payload)
	case e.node != to.node:
		w.forward(e.node, to, e.payload)
	case to.Processing == 0:
		w.invoke(to, e.payload)
	default:
		w.arrive(to, e.payload)
	}
	return true
}

func (w *World) invoke(p *Place, message any) {
	w.sender = p
	p.invoker.InvokeUserMessage(message)
	w.sender = nil
	if p.reusesMessages {
		w.spares.Keep(message)
	}
}

// post takes a message that has just been sent.
func (w *World) post(to *Place, message any) {
	from := w.sender
	if from == nil {
		w.events.addMessage(w.now, w.now, delivered, to, message)
		return
	}
	w.Messages++
	if w.Observe != nil {
		w.Observe(message.(protocols.Message))
	}
	switch {
	case !w.wired || from == to.Colleague:
		w.events.addMessage(w.now, w.now, delivered, to, message)
	case from.node == to.node:
		w.events.addMessage(w.now, w.now, to.node, to, message)
	case w.Tamper != nil:
		for _, delay := range w.Tamper(message.(protocols.Message)) {
			w.events.addMessage(w.now, w.now.Add(delay), from.node, to, message)
		}
	default:
		w.forward(from.node, to, message)
	}
}

func (w *World) forward(at network.Node, to *Place, message any) {
	next, arrival := w.network.Forward(at, to.node, w.now)
	if arrival == market.Never {
		w.Stop(ErrEndOfTime)
	}
	if next != network.Nowhere {
		w.events.addMessage(w.now, arrival, next, to, message)
	}
}

// arrive puts a message in a slow receiver's mailbox, where it waits for those ahead of it.
func (w *World) arrive(to *Place, message any) {
	switch message.(type) {
	case *protocols.Probe, *protocols.Confirm: // signs of life are no work, and wait behind none
		w.invoke(to, message)
		return
	case protocols.Message:
		to.busyUntil = max(to.busyUntil, w.now).Add(to.Processing)
	default:
		to.busyUntil = max(to.busyUntil, w.now)
	}
	if to.busyUntil == market.Never {
		w.Stop(ErrEndOfTime)
	}
	w.events.addMessage(w.now, to.busyUntil, delivered, to, message)
}
