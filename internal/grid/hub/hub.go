package hub

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/live"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Config is what a hub's owner chooses.
type Config struct {
	// Dir must be locked for as long as the hub runs.
	Dir home.Dir
	// Listen is HOST:PORT, by default loopback and the port of the last start.
	// Advertise, if set, is the address that invitations give instead.
	Listen, Advertise string
	Policy            agents.Policy
	Rules             agents.Rules
	Lease             time.Duration
	// Cluster, unless it is nil, carries the messages in place of the hub's own NATS server.
	Cluster *link.Cluster
	// PolicyName is that of Policy in a scenario.
	PolicyName string
	// Funds are what a new user is granted.
	Funds  market.Money
	System *actor.ActorSystem
	Logger zerolog.Logger
}

// The defaults of a [Config].
const (
	DefaultLease = 30 * time.Second
	DefaultFunds = 100_000_000 * market.Credit
	// DefaultHalfLife is that of the use by which users take turns.
	DefaultHalfLife = 24 * time.Hour
)

// Hub is a running hub.
type Hub struct {
	Config
	clock     work.Clock
	timing    agents.Timing
	store     *store.Hub
	files     store.Files
	identity  identity
	addresses addresses
	nats      *link.Server
	link      *link.Conn
	decoder   protocols.Decoder
	http      *http.Server
	// strangers limits the calls that have no login, and complaints the lines about bad messages.
	strangers  *rate.Limiter
	complaints rate.Sometimes
	// ctx ends when the hub is closed or has failed, with that as its cause.
	ctx  context.Context
	stop context.CancelCauseFunc
	// active counts the portal's handlers and the hub's other goroutines.
	active sync.WaitGroup
	// undo has what Close must do, in the order of Start.
	undo []func()

	health health

	broker, coordinator, searcher *live.Host

	// foreign maps each agent of a peer's to that *peer.
	foreign sync.Map

	// changing is held from the checks of a user's change until it is both stored and in memory.
	changing sync.Mutex
	// mu guards what follows, and all that can be reached from it. Nothing waits while it is held.
	mu      sync.Mutex
	started bool
	samples []web.Sample
	// guestAwards says of each recent award of a peer's task whether it has been sent.
	guestAwards map[protocols.Message]bool
	registry
	backlog
}

// Start takes up what the hub's store holds, and opens the portal.
func Start(config Config) (*Hub, error) {
	h := &Hub{Config: config, timing: agents.Timing{Lease: config.Lease, Timeout: min(answerTimeout, config.Lease/4)}}
	h.strangers, h.complaints.Interval = limiter(strangerCallRate), 10*time.Second
	h.health.probes.Interval = probePeriod
	h.guestAwards = map[protocols.Message]bool{}
	h.Rules.Balancing.Period, h.Rules.Balancing.Most = work.Beat(h.timing), mostHandedOff
	h.clock.Set(market.Time(time.Now().UnixNano()))
	h.ctx, h.stop = context.WithCancelCause(context.Background())
	for _, step := range []func() error{h.openStore, h.loadIdentity, h.nameAgents, h.loadMembers, h.loadBacklog, h.openLink, h.startAgents, h.openPortal, h.meetPeers} {
		if err := step(); err != nil {
			return nil, errors.Join(err, h.Close())
		}
	}
	h.active.Go(h.watchWorkers)
	h.active.Go(h.sampleMarket)
	return h, nil
}

// Done is closed when the hub has failed. [Hub.Close] then says why.
func (h *Hub) Done() <-chan struct{} { return h.ctx.Done() }

var errClosed = errors.New("the hub is shutting down")

// Close stops the hub. Jobs on other workers go on, and are taken up at the next start.
func (h *Hub) Close() error {
	h.mu.Lock()
	h.stop(errClosed)
	h.mu.Unlock()
	if h.http != nil {
		h.http.Close()
	}
	h.active.Wait()
	for _, undo := range slices.Backward(h.undo) {
		undo()
	}
	if cause := context.Cause(h.ctx); !errors.Is(cause, errClosed) {
		return cause
	}
	return nil
}

func (h *Hub) path(names ...string) string {
	return h.Dir.Path(append([]string{home.Hub}, names...)...)
}

func (h *Hub) openStore() (err error) {
	if h.files, err = store.OpenFiles(h.path()); err != nil {
		return err
	}
	expected := h.Dir.Has(home.Hub, keyFile) || h.Dir.Has(home.UserLogin)
	if h.store, err = store.OpenHub(h.path("store.db"), expected, h.storeTrouble); err == nil {
		h.undo = append(h.undo, h.store.Close)
	}
	return err
}

func (h *Hub) storeTrouble(err error) {
	h.health.stalled.Store(err != nil)
	switch {
	case err == nil:
		h.Logger.Info().Msg("the store can be written again")
	case errors.Is(err, store.ErrCannotWrite):
		h.Logger.Error().Err(err).Msg("no job starts or ends until there is room")
	default:
		h.stop(err)
	}
}
