package live

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Host runs one agent on a [Node].
type Host struct {
	// Agent is its identifier. Others must be given this very pointer, &host.Agent.
	Agent protocols.Agent
	node  *Node
	// reached has a value each time the actor has started, fallen silent or stopped.
	reached chan struct{}
	turns   dispatcher
}

// dispatcher runs a mailbox on one goroutine. The default starts a new one whenever the mailbox has
// been empty, whose stack must then grow all over again.
type dispatcher chan func()

func (d dispatcher) Schedule(turn func()) { d <- turn }
func (d dispatcher) Throughput() int      { return 300 }

func (d dispatcher) take() {
	for {
		(<-d)()
	}
}

type fallSilent struct{}

// Start spawns the agent, and returns once it has introduced itself to the others. Call it only once.
func (h *Host) Start(newAgent func(agents.Identity) actor.Actor) *Host {
	s := &shell{host: h}
	s.inner = newAgent(agents.Identity{Self: &h.Agent, Host: s, Timing: h.node.Timing})
	props := actor.PropsFromProducer(func() actor.Actor { return s }, actor.WithDispatcher(h.turns))
	go h.turns.take()
	if _, err := h.node.System.Root.SpawnNamed(props, h.Agent.PID.Id); err != nil {
		panic(err) // the host was started twice
	}
	<-h.reached
	return h
}

// Tell sends the agent a message.
func (h *Host) Tell(message any) { h.node.System.Root.Send(h.Agent.PID, message) }

// silence lets the agent handle what is in its mailbox, and nothing after that.
func (h *Host) silence() {
	h.Tell(fallSilent{})
	<-h.reached
}

// StopAll stops agents that have been started, after each in turn has handled what is in its mailbox.
// Agents that talk to each other must be stopped in one call, or the actor system would log dead letters.
func StopAll(hosts ...*Host) {
	for _, h := range hosts {
		h.silence()
	}
	for _, h := range hosts {
		h.node.System.Root.Poison(h.Agent.PID)
		<-h.reached
		h.turns <- runtime.Goexit
	}
}

// shell gives an agent the wall clock, and stands between it and protoactor's supervision, which
// would answer a panic by restarting the agent with nothing in its books.
type shell struct {
	host  *Host
	inner actor.Actor
	// silent and context belong to the actor's goroutine.
	silent  bool
	context outbox

	alarmMu sync.Mutex
	alarm   *time.Timer
}

// outbox keeps back the messages for other processes until the agent has finished with the one in hand.
type outbox struct {
	actor.Context
	held []protocols.Message
}

func (o *outbox) Send(to *actor.PID, message any) {
	if to == nil {
		o.held = append(o.held, message.(protocols.Message))
	} else {
		o.Context.Send(to, message)
	}
}

func (s *shell) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		s.pass(ctx)
		s.host.reached <- struct{}{}
	case fallSilent:
		s.silent = true
		s.WakeAt(market.Never)
		s.host.reached <- struct{}{}
	case *actor.Stopped:
		s.host.reached <- struct{}{}
	default:
		s.pass(ctx)
	}
}

func (s *shell) pass(ctx actor.Context) {
	if s.silent {
		return
	}
	defer func() {
		if p := recover(); p != nil {
			s.silent = true
			s.host.node.Fail(fmt.Errorf("%w in the %s: %v\n%s", ErrPanic, s.host.Agent.Name, p, debug.Stack()))
		}
	}()
	s.context.Context = ctx
	s.inner.Receive(&s.context)
	for _, m := range s.context.held {
		s.host.node.Relay(m)
	}
	clear(s.context.held)
	s.context.held = s.context.held[:0]
}

func (s *shell) Now() market.Time        { return s.host.node.Now() }
func (s *shell) NewID() uuid.UUID        { return uuid.New() }
func (s *shell) NewRandom() *rand.Rand   { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) }
func (s *shell) Logger() *zerolog.Logger { return &s.host.node.Logger }

func (s *shell) WakeAt(t market.Time) {
	s.alarmMu.Lock()
	defer s.alarmMu.Unlock()
	if s.alarm != nil {
		s.alarm.Stop()
	}
	if s.alarm = nil; t == market.Never {
		return
	}
	s.alarm = time.AfterFunc(t.Sub(s.Now()), func() {
		s.alarmMu.Lock()
		defer s.alarmMu.Unlock()
		if s.alarm != nil {
			s.host.Tell(agents.Alarm(t))
		}
	})
}
