package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// ErrInvalid is matched by every error that comes of a scenario's or an experiment's settings.
var ErrInvalid = errors.New("invalid scenario")

// ScenarioError says what is wrong with a scenario, and where.
type ScenarioError struct {
	// Key is the setting's dotted path in a scenario file, such as "sites.0.resources.1.cores".
	Key string
	Err error
}

func (e *ScenarioError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *ScenarioError) Unwrap() error { return e.Err }

// Is reports whether the target is [ErrInvalid].
func (e *ScenarioError) Is(target error) bool { return target == ErrInvalid }

// The limits on a scenario's size. That on jobs depends on the machine's memory.
const (
	maxSites     = 100_000
	maxResources = 1_000_000
	// MaxCores is for one resource.
	MaxCores = 100_000_000
	MaxRuns  = 100_000
)

// validator keeps the first fault that it is told of.
type validator struct{ err error }

func (v *validator) require(ok bool, key, format string, args ...any) {
	if !ok && v.err == nil {
		v.err = &ScenarioError{key, fmt.Errorf(format, args...)}
	}
}

// between checks that a quantity, if it is set, stays within bounds. Long tails are checked when drawn.
func (v *validator) between(key string, q workload.Quantity, least, most float64) {
	if q == nil {
		return
	}
	if choice, ok := q.(workload.Choice); ok && len(choice) == 0 {
		v.require(false, key, "has nothing to choose from")
		return
	}
	low, high := q.Bounds()
	v.require(!math.IsNaN(low) && !math.IsNaN(high), key, "is not a number")
	v.require(low <= high, key, "its lower bound is above its upper one")
	v.require(low >= 0, key, "must not be negative")
	v.require(low >= least || math.IsInf(high, 1), key, "must be at least %v", least)
	v.require(high <= most || math.IsInf(high, 1), key, "must be at most %.0f", most)
}

func (v *validator) whole(key string, q workload.Quantity, least, most float64) {
	v.between(key, q, least, most)
	var stated []float64
	switch q := q.(type) {
	case workload.Constant:
		stated = []float64{float64(q)}
	case workload.Uniform:
		stated = []float64{q.Low, q.High}
	case workload.Choice:
		stated = q
	}
	for _, x := range stated {
		v.require(x == math.Trunc(x), key, "must be a whole number, not %v", x)
	}
}

// checkPolicy returns an error that explains the choices unless name is one of agents.Policies.
func checkPolicy(name string) error {
	if p, ok := agents.Policies[name]; ok {
		if err := p.Validate(); err != nil {
			return fmt.Errorf("%w: policy %s %w", market.ErrFaultyPart, name, err)
		}
		return nil
	}
	if _, ok := batch.Disciplines[name]; ok {
		return fmt.Errorf(`%q is a site's queue, not a policy: use policy "backfill" for EASY backfilling over the whole grid, `+
			`or policy "local" with queue %[1]q for each site on its own`, name)
	}
	return fmt.Errorf("unknown policy %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(agents.Policies))))
}

// ruleKeys gives the key in a scenario file of each field of [agents.Rules].
var ruleKeys = map[string]string{
	"Threshold": "market.threshold", "Auction": "market.auction", "Step": "market.step", "Period": "market.period",
	"MaxWait": "market.max_wait", "FairTurns": "market.fair_turns", "SearchLimit": "search.limit", "Attempts": "search.attempts",
	"Balancing.Threshold": "balancing.threshold", "Balancing.Period": "balancing.period", "Balancing.Peers": "balancing.peers",
	"Balancing.Most": "balancing",
}

// Validate returns a *[ScenarioError] for the first fault in the scenario.
func (s *Scenario) Validate() error {
	if s == nil || s.Policy == "" && s.Runs == 0 {
		return &ScenarioError{"policy", errors.New("is not set; start from sim.NewScenario, which has the defaults")}
	}
	var v validator
	err := checkPolicy(s.Policy)
	v.require(err == nil, "policy", "%w", err)
	err = checkPolicy(cmp.Or(s.ObservedPolicy, s.Policy))
	v.require(err == nil, "observed_policy", "%w", err)
	v.require(s.Runs >= 1 && s.Runs <= MaxRuns, "runs", "must be between 1 and %d", MaxRuns)
	v.require(s.Warmup >= 0, "warmup", "must not be negative")
	v.require(s.Load >= 0, "load", "must be above 0")
	if fault, ok := errors.AsType[*agents.RuleError](s.Rules.Validate()); ok {
		v.require(false, ruleKeys[fault.Field], "%s", fault.Problem)
	}
	v.require(s.Processing >= 0, "coordinators.processing", "must not be negative")
	if v.sites(s.Sites); v.err != nil {
		return v.err
	}
	layout := s.layout()
	v.names(layout)
	v.network(s.Network, layout)
	v.federation(s, layout)
	for i := range s.Workloads {
		v.workload(fmt.Sprintf("workloads.%d", i), &s.Workloads[i], layout)
	}
	return v.err
}

func (v *validator) sites(sites []Site) {
	v.require(len(sites) > 0, "sites", "a scenario needs at least one site")
	total, resources := 0, 0
	for i, site := range sites {
		key := fmt.Sprintf("sites.%d", i)
		v.require(site.Name != "" || len(site.Nodes) > 0 && site.Count == 0, key, "a site needs a name")
		v.require(site.Guests >= 0, key+".guests", "must be at least 1")
		v.require(site.Count >= 0, key+".count", "must be at least 1")
		count := min(cmp.Or(max(site.Count, 0), len(site.Nodes), 1), maxSites+1)
		total += count
		v.require(total <= maxSites, key+".count", "a scenario can have at most %d sites", maxSites)
		resources += count * len(site.Resources)
		v.require(resources <= maxResources, key+".resources", "a scenario can have at most %d resources", maxResources)
		if _, ok := batch.Disciplines[cmp.Or(site.Queue, defaultQueue)]; !ok {
			v.require(false, key+".queue", "unknown queue %q; %s", site.Queue, suggest.Hint(site.Queue, slices.Sorted(maps.Keys(batch.Disciplines))))
		}
		for k, r := range site.Resources {
			key := fmt.Sprintf("%s.resources.%d", key, k)
			v.require(r.Cores != nil, key, "a resource needs cores")
			v.whole(key+".cores", r.Cores, 1, MaxCores)
			v.between(key+".memory", r.Memory, 1, 1e18)
			v.whole(key+".gpus", r.GPUs, 0, MaxCores)
			v.between(key+".speed", r.Speed, 1e-6, 1e12)
			v.between(key+".cost", r.Cost, 0, 1e12)
		}
	}
	v.require(resources > 0, "sites", "no site has any resources")
}

func (v *validator) names(l *layout) {
	for i, site := range l.sites {
		v.require(l.byName[site.name][0] == i, site.key+".name", "there are two sites named %q", site.name)
	}
}

func (v *validator) known(key string, sites []string, l *layout) {
	for _, name := range sites {
		if name == "" || l.byName[name] == nil {
			v.require(false, key, "unknown site %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(l.byName))))
		}
	}
}

func (v *validator) link(key string, l *network.Link) {
	v.require(l.Bandwidth > 0, key+".bandwidth", "must be above 0")
	v.require(l.Latency >= 0, key+".latency", "must not be negative")
}

func (v *validator) network(n *Network, l *layout) {
	if n == nil {
		return
	}
	v.require(n.MessageSize >= 0, "network.message_size", "must not be negative")
	if n.Star != nil {
		v.link("network.star", n.Star)
		return
	}
	nodes := slices.Clone(n.Topology.Nodes)
	for i, link := range n.Topology.Links {
		v.link(fmt.Sprintf("network.links.%d", i), &link)
		nodes = append(nodes, link.From, link.To)
	}
	if v.err != nil {
		return
	}
	net := network.New(n.Topology, n.MessageSize)
	first, _ := net.Node(l.sites[0].node)
	for _, site := range l.sites {
		node, ok := net.Node(site.node)
		if !ok {
			slices.Sort(nodes)
			v.require(false, site.key+".node", "the network cannot reach site %q, as it has no node %q; %s",
				site.name, site.node, suggest.Hint(site.node, slices.Compact(nodes)))
			return
		}
		v.require(net.Connected(first, node), site.key+".node",
			"the network cannot reach site %q: no route joins node %q to node %q", site.name, site.node, l.sites[0].node)
	}
}
