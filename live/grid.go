package live

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/guard"
	"github.com/gridmarket-go/gridmarket/market"
)

// Grid is a market of workers and jobs. It is safe for concurrent use.
type Grid struct {
	settings
	node *Node
	// ctx ends when the grid is closed or has failed, with that as its cause.
	ctx  context.Context
	stop context.CancelCauseFunc
	// room has an element for each job that has not ended.
	room  chan struct{}
	tasks sync.WaitGroup
	close func() error

	coordinator, searcher, broker *Host
	patron                        agents.Patron

	// mu guards what follows. Messages are sent to the agents only under it and while ctx lasts,
	// so that none reaches an agent that has stopped.
	mu       sync.Mutex
	jobs     map[market.JobID]*Job
	lastJob  market.JobID
	workers  map[string]*worker
	managers []*Host // of drained workers too, as they must still answer what was on its way
}

// New starts a grid with no workers in the given system, which can hold several. The caller must call [Grid.Close].
func New(system *actor.ActorSystem, options ...Option) (*Grid, error) {
	s, err := configure(options)
	if err != nil {
		return nil, err
	}
	if system == nil {
		return nil, fmt.Errorf("%w: the actor system is nil", ErrInvalid)
	}
	g := &Grid{
		settings: s, room: make(chan struct{}, s.backlog),
		jobs: map[market.JobID]*Job{}, workers: map[string]*worker{},
	}
	g.ctx, g.stop = context.WithCancelCause(context.Background())
	g.node = &Node{
		System: system, Timing: agents.Timing{Timeout: agents.DefaultTimeout}, Now: monotonicClock(),
		Logger: s.logger, Fail: g.fail,
	}
	g.close = sync.OnceValue(g.shutDown)
	// A fault in a user's part closes the grid, which must wait until all its agents are there.
	g.mu.Lock()
	defer g.mu.Unlock()
	s.policy, s.rules.Pricing = guard.Policy("", s.policy, g.fail), guard.Pricing(s.rules.Pricing, g.fail)
	g.patron.Trader = g.newTrader(s.bidding, market.Buyer)
	g.searcher = g.node.NewHost("searcher").Start(func(id agents.Identity) actor.Actor {
		return agents.NewSearcher(id, s.rules.SearchLimit, agents.Reach{})
	})
	g.coordinator = g.node.NewHost("coordinator").Start(func(id agents.Identity) actor.Actor {
		return agents.NewCoordinator(id, agents.Charter{Policy: s.policy, Rules: s.rules, Searcher: &g.searcher.Agent})
	})
	g.broker = g.node.NewHost("broker").Start(func(id agents.Identity) actor.Actor {
		return agents.NewBroker(id, agents.Brokerage{
			Route: agents.ToCoordinator, Contacts: agents.Contacts{Coordinator: &g.coordinator.Agent}, Client: client{g}, Ledger: &market.Ledger{},
		})
	})
	return g, nil
}

// newTrader returns nil, which is truthful, for no strategy or a policy without bargaining.
func (g *Grid) newTrader(strategy market.Strategy, side market.Side) market.Trader {
	if strategy == nil || g.policy.Payment != agents.AtMarketPrice {
		return nil
	}
	return guard.Strategy("", strategy, g.fail)(side, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())))
}

// monotonicClock keeps a change of the system's time from disturbing deadlines.
func monotonicClock() func() market.Time {
	started := time.Now()
	return func() market.Time { return market.Time(started.UnixNano()).Add(time.Since(started)) }
}

// whileOpen calls f under the lock, unless the grid is closed.
func (g *Grid) whileOpen(f func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := context.Cause(g.ctx); err != nil {
		return err
	}
	return f()
}

// tell sends an agent a message, unless the grid is closed and that no longer matters.
func (g *Grid) tell(to *Host, message any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() == nil {
		to.Tell(message)
	}
}

// Close ends every job that has not ended with [ErrClosed], waits for the workers' functions to
// return, and stops the grid's actors. It leaves the actor system running. A worker's function must
// not call it. It returns an error only if the grid had failed, and further calls return the same.
func (g *Grid) Close() error { return g.close() }

// fail closes the grid because an agent cannot go on.
func (g *Grid) fail(err error) {
	g.stop(fmt.Errorf("%w: %w", ErrClosed, err))
	go g.close() //nolint:errcheck // the caller's own Close returns the same error
}

func (g *Grid) shutDown() error {
	g.mu.Lock()
	g.stop(ErrClosed)
	hosts := append([]*Host{g.coordinator, g.searcher}, g.managers...)
	g.mu.Unlock()
	var failure error
	cause := context.Cause(g.ctx)
	if errors.Is(cause, ErrPanic) || errors.Is(cause, market.ErrFaultyPart) {
		failure = cause
		g.logger.Error().Err(failure).Msg("the grid failed")
	}

	// In this order, results that are on their way still reach their jobs.
	g.coordinator.silence()
	g.tasks.Wait()
	StopAll(append(hosts, g.broker)...)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, j := range g.jobs {
		g.end(j, Cancelled, nil, cause)
	}
	return failure
}
