package live

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
)

// DefaultBacklog is how many jobs can be waiting or running before Submit blocks.
const DefaultBacklog = 100_000

// Option changes a default of [New].
type Option func(*settings)

type settings struct {
	backlog         int
	policy          agents.Policy
	rules           agents.Rules
	logger          zerolog.Logger
	bidding, asking market.Strategy
}

// WithBacklog replaces [DefaultBacklog].
func WithBacklog(jobs int) Option { return func(s *settings) { s.backlog = jobs } }

// WithPolicy replaces the hybrid market, for example with agents.Policies["fifo"].
func WithPolicy(p agents.Policy) Option { return func(s *settings) { s.policy = p } }

// WithRules replaces agents.DefaultRules.
func WithRules(r agents.Rules) Option { return func(s *settings) { s.rules = r } }

// WithBidding has jobs bid by a strategy, with their Bid as its limit.
func WithBidding(strategy market.Strategy) Option { return func(s *settings) { s.bidding = strategy } }

// WithAsking has workers ask by a strategy, with their Cost as its limit.
func WithAsking(strategy market.Strategy) Option { return func(s *settings) { s.asking = strategy } }

// WithLogger gives the agents a logger. By default they are silent.
func WithLogger(l zerolog.Logger) Option { return func(s *settings) { s.logger = l } }

func configure(options []Option) (settings, error) {
	s := settings{backlog: DefaultBacklog, policy: agents.Policies["hybrid"], rules: agents.DefaultRules(), logger: zerolog.Nop()}
	for _, option := range options {
		option(&s)
	}
	switch {
	case s.backlog < 1:
		return s, fmt.Errorf("%w: the backlog must hold at least one job", ErrInvalid)
	case s.policy.Negotiation == nil || s.policy.Order == nil:
		return s, fmt.Errorf("%w: the policy must have an Order and a Negotiation, as jobs here have no home site", ErrInvalid)
	case s.rules.SearchLimit < 1 && s.rules.SearchLimit != agents.EverySeller || s.rules.MaxWait < 0 || s.rules.Auction != agents.Sealed && !(s.rules.Step > 0):
		return s, fmt.Errorf("%w: the rules need a SearchLimit, a MaxWait and a Step; start from agents.DefaultRules", ErrInvalid)
	}
	return s, nil
}

// The errors of this package. Those that it returns wrap them with detail.
var (
	// ErrInvalid reports an argument that makes no sense, such as a job with no cores.
	ErrInvalid = errors.New("invalid argument")
	// ErrClosed reports that the grid was closed before the call, or before the job ended.
	ErrClosed = errors.New("the grid is closed")
	// ErrBacklogFull reports that Submit's context ended while it waited for room.
	ErrBacklogFull = errors.New("the backlog is full")
	// ErrCancelled is the end of a job that was cancelled.
	ErrCancelled = errors.New("the job was cancelled")
	// ErrExpired is the end of a job that did not start within its Patience.
	ErrExpired = errors.New("the job did not start within its patience")
	// ErrPanic reports a panic in a worker's function, a strategy or a part of the policy.
	ErrPanic = market.ErrPanic
	// ErrWorkerExists reports a worker's name that is in use.
	ErrWorkerExists = errors.New("a worker of that name exists")
	// ErrUnknownWorker reports one that is not.
	ErrUnknownWorker = errors.New("no worker has that name")
)
