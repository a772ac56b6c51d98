package marketsim

import (
	"fmt"
	"regexp"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/market"
)

// Option adds a policy or a strategy under a new name of lower-case letters, digits and hyphens.
type Option struct {
	name string
	add  func() (added bool)
}

// WithPolicy adds a policy, for --policy, --policies and a scenario's `policy`.
func WithPolicy(name string, p agents.Policy) Option {
	return Option{name, func() bool {
		if _, taken := agents.Policies[name]; taken {
			return false
		}
		agents.Policies[name] = p
		return true
	}}
}

// WithBidding adds a buyers' strategy, for the `bidding` of a site or a workload.
func WithBidding(name string, s market.Strategy) Option {
	return Option{name, func() bool { return scenario.AddStrategy(market.Buyer, name, s) }}
}

// WithAsking adds a sellers' strategy, for the `asking` of a site.
func WithAsking(name string, s market.Strategy) Option {
	return Option{name, func() bool { return scenario.AddStrategy(market.Seller, name, s) }}
}

func (o Option) apply() error {
	// Scenarios are read in lower case, and a policy's name is also that of a folder of results.
	if !regexp.MustCompile(`^[a-z][a-z0-9-]*$`).MatchString(o.name) {
		return fmt.Errorf("cannot add %q: a name is a lower-case letter, then letters, digits and hyphens", o.name)
	}
	if !o.add() {
		return fmt.Errorf("cannot add %q: the name is taken", o.name)
	}
	return nil
}
