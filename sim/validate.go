package sim

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// ScenarioError says what is wrong with a scenario, and where.
type ScenarioError struct {
	// Key is the setting's dotted path in a scenario file, such as "sites.0.resources.1.cores".
	Key string
	Err error
}

func (e *ScenarioError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *ScenarioError) Unwrap() error { return e.Err }

// The limits on a scenario's size. That on jobs depends on the machine's memory.
const (
	MaxSites     = 100_000
	MaxResources = 1_000_000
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
	low, high := q.Bounds()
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

// CheckPolicy returns an error that explains the choices unless name is one of agents.Policies.
func CheckPolicy(name string) error {
	if _, ok := agents.Policies[name]; ok {
		return nil
	}
	if _, ok := batch.Disciplines[name]; ok {
		return fmt.Errorf(`%q is a site's queue, not a policy: use policy "backfill" for EASY backfilling over the whole grid, `+
			`or policy "local" with queue %[1]q for each site on its own`, name)
	}
	return fmt.Errorf("unknown policy %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(agents.Policies))))
}

// Validate returns a *[ScenarioError] for the first fault in the scenario.
func (s *Scenario) Validate() error {
	var v validator
	err := CheckPolicy(s.Policy)
	v.require(err == nil, "policy", "%w", err)
	v.require(s.Runs >= 1 && s.Runs <= MaxRuns, "runs", "must be between 1 and %d", MaxRuns)
	v.require(s.Warmup >= 0, "warmup", "must not be negative")
	v.require(s.Load >= 0, "load", "must be above 0")
	v.require(s.Rules.Threshold >= 0, "market.threshold", "must not be negative")
	v.require(s.Rules.MaxWait >= 0, "market.max_wait", "must not be negative")
	v.require(s.Rules.SearchLimit > 0 || s.Rules.SearchLimit == agents.EverySeller, "search.limit", "must be at least 1, or all")
	v.require(s.Processing >= 0, "coordinators.processing", "must not be negative")
	if v.sites(s.Sites); v.err != nil {
		return v.err
	}
	layout := s.layout()
	v.names(layout)
	v.network(s.Network, layout)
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
		v.require(site.Name != "", key, "a site needs a name")
		v.require(site.Count >= 0, key+".count", "must be at least 1")
		total += min(max(site.Count, 1), MaxSites+1)
		v.require(total <= MaxSites, key+".count", "a scenario can have at most %d sites", MaxSites)
		resources += min(max(site.Count, 1), MaxSites) * len(site.Resources)
		v.require(resources <= MaxResources, key+".resources", "a scenario can have at most %d resources", MaxResources)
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

func (v *validator) workload(key string, w *workload.Workload, l *layout) {
	for _, name := range w.At {
		if l.byName[name] == nil {
			v.require(false, key+".at", "unknown site %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(l.byName))))
		}
	}
	horizon := workload.Horizon.Seconds()
	v.require(w.Value == nil || w.Budget == nil, key+".budget", "give either value or budget, not both")
	v.between(key+".value", w.Value, 0, 1e12)
	v.between(key+".budget", w.Budget, 0, 1e12)
	v.between(key+".patience", w.Patience, 0, horizon)
	if w.Trace != nil {
		v.trace(key, w, len(l.sitesOf(w)))
		return
	}
	v.require(w.Jobs != nil, key, "a workload needs either a trace or a number of jobs")
	v.require(w.Gap != nil, key, "generated jobs need a gap, such as exponential(10s)")
	v.require(w.Runtime != nil, key, "generated jobs need a runtime, such as uniform(1m, 1h)")
	v.require(w.Split == "", key+".split", "only a trace can be split; each site generates jobs of its own")
	v.require(w.Window == nil, key+".window", "only a trace can be cut to a window")
	v.whole(key+".jobs", w.Jobs, 0, math.Inf(1))
	v.between(key+".gap", w.Gap, 0, horizon)
	v.between(key+".runtime", w.Runtime, 0, horizon)
	v.between(key+".estimate", w.Estimate, 0, horizon)
	v.whole(key+".cores", w.Cores, 1, MaxCores)
}

func (v *validator) trace(key string, w *workload.Workload, sites int) {
	for i, q := range []workload.Quantity{w.Jobs, w.Gap, w.Runtime, w.Estimate, w.Cores} {
		v.require(q == nil, key+"."+[]string{"jobs", "gap", "runtime", "estimate", "cores"}[i], "a trace brings its own; leave this out")
	}
	v.require(w.Split != "" || sites <= 1, key, "a trace at %d sites needs a split: user, partition, random or copy; or name one site in at", sites)
	v.require(w.Split == "" || slices.Contains(workload.Splits, w.Split), key+".split", "unknown split %q; choose from user, partition, random, copy", w.Split)
	v.require(w.Window == nil || w.Window.From >= 0 && w.Window.From < w.Window.To, key+".window", "must start at 0s or later, and before its end")
	if sites > 1 && len(w.Trace.Records) > 0 {
		v.require(w.Split != workload.SplitByUser || slices.ContainsFunc(w.Trace.Records, func(r workload.Record) bool { return r.User != "" }),
			key+".split", "the trace names no users")
		v.require(w.Split != workload.SplitByPartition || slices.ContainsFunc(w.Trace.Records, func(r workload.Record) bool { return r.Partition != "" }),
			key+".split", "the trace names no partitions")
	}
}
