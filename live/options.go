package live

import (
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

// WithPolicy replaces the hybrid market, for example with agents.Policies["fifo"]. The policy's
// Route is not used, as a grid has one coordinator.
func WithPolicy(p agents.Policy) Option { return func(s *settings) { s.policy = p } }

// WithRules replaces [agents.DefaultRules].
func WithRules(r agents.Rules) Option { return func(s *settings) { s.rules = r } }

// WithBidding has jobs bid by a strategy, with their Bid as its limit. Like [WithAsking], it applies
// only under a policy whose Payment is [agents.AtMarketPrice].
func WithBidding(strategy market.Strategy) Option { return func(s *settings) { s.bidding = strategy } }

// WithAsking has workers ask by a strategy, with their Cost as its limit.
func WithAsking(strategy market.Strategy) Option { return func(s *settings) { s.asking = strategy } }

// WithLogger gives the grid a logger, whose writer must be safe for concurrent use. It logs the start
// of each attempt at the debug level, an attempt that failed as a warning, and the grid's own failure
// as an error. By default the grid is silent.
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
	}
	s.policy.Route = agents.ToCoordinator
	if err := s.policy.Validate(); err != nil {
		return s, fmt.Errorf("%w: the policy %w", ErrInvalid, err)
	}
	if err := s.rules.Validate(); err != nil {
		return s, fmt.Errorf("%w: the rules' %w; start from agents.DefaultRules", ErrInvalid, err)
	}
	return s, nil
}
