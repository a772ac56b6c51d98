// Package worker offers a machine to a hub: it hosts a manager, and runs the jobs that it wins.
package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/machine"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Config is what a worker runs with.
type Config struct {
	// Dir must be locked for as long as the worker runs.
	Dir   home.Dir
	Login portal.Login
	Offer Offer
	// Slurm is nil for a worker that runs jobs on its own machine.
	Slurm *Slurm
	// Link is set for the hub's own worker, whose messages need no network.
	Link   func(link.Endpoint) link.Link
	System *actor.ActorSystem
	Logger zerolog.Logger
	// Ready, if set, is called when it is on the market.
	Ready func()
}

// Offer is what the machine's owner chooses.
type Offer struct {
	Cores, GPUs int
	Memory      int64
	Price       market.Rate
	Shares      []jail.Share
	// Users, unless empty, are the only ones whose jobs it runs.
	Users []string
	Hours machine.Hours
	// Busy is the share of the machine's cores above which other work keeps jobs away.
	Busy float64
	// MostOutput limits a task's stdout and stderr together, and MostDisk its files.
	MostOutput, MostDisk int64
}

func (o *Offer) resource() *market.Resource {
	r := &market.Resource{Cores: o.Cores, Memory: o.Memory, GPUs: o.GPUs, Cost: o.Price, Users: o.Users}
	for _, share := range o.Shares {
		r.Shares = append(r.Shares, share.Path)
	}
	return r
}

// worker is one life of a worker.
type worker struct {
	Config
	// ctx ends when the worker is told to stop or cannot go on, with that as its cause.
	ctx  context.Context
	stop context.CancelCauseFunc

	hub       *portal.Client
	life      string
	clock     work.Clock
	terms     work.Terms
	link      link.Link
	decoder   protocols.Decoder
	contracts *store.Contracts
	manager   *live.Host
	watch     watch
	// news has a value when the hub should get a report at once.
	news chan struct{}
	// others are the agents elsewhere, by name.
	others sync.Map

	// scratch holds the files of the jobs. A worker has either a warden or a cluster to run them.
	scratch string
	warden  *jail.Warden
	cluster *cluster
	orders  orders
	berths  berths
	runs    runs
}

// errRestart ends a life that cannot go on, although a new one can.
var errRestart = errors.New("starting again")

// Run returns when ctx ends or the worker cannot go on. Its jobs end with it, and are run elsewhere.
func Run(ctx context.Context, config Config) error {
	for {
		w := &worker{Config: config, life: rand.Text(), hub: portal.NewClient(config.Login), news: make(chan struct{}, 1)}
		w.ctx, w.stop = context.WithCancelCause(ctx)
		err := w.live()
		w.stop(nil)
		w.hub.Close()
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // it was told to stop
		case errors.Is(err, portal.ErrUnauthorized):
			return fmt.Errorf("the hub has revoked the login of %s; join again with a new invitation", config.Login.Name)
		case !errors.Is(err, errRestart):
			return err
		}
		config.Logger.Warn().Msg(err.Error())
	}
}

func (w *worker) path(names ...string) string {
	return w.Dir.Path(append([]string{home.Worker}, names...)...)
}

func (w *worker) live() (err error) {
	if err := os.MkdirAll(w.path(), 0o700); err != nil {
		return err
	}
	node := &live.Node{System: w.System, Now: w.clock.Now, Logger: w.Logger, Relay: w.send, Fail: w.stop}
	w.manager = node.NewHost(work.ManagerOf(w.Login.Name))
	w.decoder = protocols.Decoder{Agent: w.agentNamed, Output: work.DecodeOutput}
	if w.contracts, err = store.OpenContracts(w.path("store.db"), w.decodeFact, w.storeTrouble); err != nil {
		return err
	}
	defer w.contracts.Close()
	if w.Slurm != nil {
		err = w.openCluster()
	} else if err = w.openWarden(); err == nil {
		defer w.closeWarden()
	}
	if err != nil {
		return err
	}
	if err := w.greetHub(); err != nil {
		return err
	}
	started := make(chan struct{})
	if err := w.openLink(started); err != nil {
		return err
	}
	defer w.link.Close()
	node.Timing = w.terms.Timing
	w.manager.Start(w.newManager)
	defer live.StopAll(w.manager)
	if c := w.cluster; c != nil {
		c.polling.Go(func() { c.queue.Run(w.ctx) })
		defer c.leave()
	}
	if close(started); w.Ready != nil {
		w.Ready()
	}
	w.keepWatch()
	w.handBack()
	return context.Cause(w.ctx)
}

func (w *worker) newManager(id agents.Identity) actor.Actor {
	id.Journal = w.contracts
	var backend agents.Backend = w
	if w.cluster != nil {
		backend = w.cluster
	}
	return agents.NewManager(id, agents.Site{
		Resources: []*market.Resource{w.Offer.resource()}, Backend: backend,
		Coordinator: w.agentNamed(w.terms.Coordinator), Paused: w.watch.state != portal.Online,
	})
}

func (w *worker) decodeFact(text []byte) (any, error) {
	var fact agents.ContractFact
	err := w.decoder.Unmarshal(text, &fact)
	return fact, err
}

func (w *worker) storeTrouble(err error) {
	if err != nil {
		w.Logger.Error().Err(err).Msg("if this worker stops now, its jobs may run again")
	}
}

// parting is how long a worker that stops waits for the hub to hear what became of its jobs.
const parting = 2 * time.Second

func (w *worker) handBack() {
	w.manager.Tell(agents.Pause(true))
	w.runs.stopAll()
	for until := time.Now().Add(parting); !w.contracts.Settled() && w.link.Connected() && time.Now().Before(until); {
		time.Sleep(10 * time.Millisecond)
	}
	w.runs.closed.Store(true)
}
