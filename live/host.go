package live

import (
	"fmt"
	"math/rand/v2"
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

// host gives one agent the wall clock, and stands between it and protoactor's supervision, which
// would answer a panic by restarting the agent with nothing in its books.
type host struct {
	grid  *Grid
	agent protocols.Agent
	inner actor.Actor
	// silent belongs to the actor's goroutine.
	silent bool
	// reached has a value each time the actor has started, fallen silent or stopped.
	reached chan struct{}

	alarmMu sync.Mutex
	alarm   *time.Timer
}

type fallSilent struct{}

// spawn returns once the agent has introduced itself to the others.
func (g *Grid) spawn(name string, newAgent func(agents.Identity) actor.Actor) *host {
	id := "gridmarket" + g.system.ProcessRegistry.NextId()
	h := &host{grid: g, agent: protocols.Agent{Name: name, PID: g.system.NewLocalPID(id)}, reached: make(chan struct{}, 3)}
	h.inner = newAgent(agents.Identity{Self: &h.agent, Host: h, Timing: agents.Timing{Timeout: agents.DefaultTimeout}})
	if _, err := g.system.Root.SpawnNamed(actor.PropsFromProducer(func() actor.Actor { return h }), id); err != nil {
		panic(err) // the registry has just handed out this id
	}
	<-h.reached
	return h
}

func (h *host) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		h.pass(ctx)
		h.reached <- struct{}{}
	case fallSilent:
		h.silent = true
		h.WakeAt(market.Never)
		h.reached <- struct{}{}
	case *actor.Stopped:
		h.reached <- struct{}{}
	default:
		h.pass(ctx)
	}
}

func (h *host) pass(ctx actor.Context) {
	if h.silent {
		return
	}
	defer func() {
		if p := recover(); p != nil {
			h.silent = true
			h.grid.fail(fmt.Errorf("%w in the %s: %v\n%s", ErrPanic, h.agent.Name, p, debug.Stack()))
		}
	}()
	h.inner.Receive(ctx)
}

func (h *host) tell(message any) { h.grid.system.Root.Send(h.agent.PID, message) }

// silence lets the agent handle what is in its mailbox, and nothing after that.
func (h *host) silence() {
	h.tell(fallSilent{})
	<-h.reached
}

func (h *host) stop() {
	h.grid.system.Root.Poison(h.agent.PID)
	<-h.reached
}

func (h *host) Now() market.Time        { return h.grid.now() }
func (h *host) NewID() uuid.UUID        { return uuid.New() }
func (h *host) NewRandom() *rand.Rand   { return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) }
func (h *host) Logger() *zerolog.Logger { return &h.grid.logger }

func (h *host) WakeAt(t market.Time) {
	h.alarmMu.Lock()
	defer h.alarmMu.Unlock()
	if h.alarm != nil {
		h.alarm.Stop()
	}
	if h.alarm = nil; t == market.Never {
		return
	}
	h.alarm = time.AfterFunc(t.Sub(h.Now()), func() {
		h.alarmMu.Lock()
		defer h.alarmMu.Unlock()
		if h.alarm != nil {
			h.tell(agents.Alarm(t))
		}
	})
}
