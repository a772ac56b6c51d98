package sim

import (
	"slices"
	"strconv"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/network/overlay"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Scenario is a grid, its work and its market. Start from [NewScenario], which sets the defaults.
type Scenario struct {
	Name string
	Seed uint64
	// Runs is the number of replications in a comparison. They use the seeds from Seed upward.
	Runs int
	// Policy names one of agents.Policies.
	Policy string
	// ObservedPolicy, unless empty, is the policy under which the waits in the traces were observed.
	ObservedPolicy string
	// Warmup leaves the jobs submitted before it out of the figures.
	Warmup time.Duration
	// Load, if above zero, rescales arrival times so that the jobs offer this share of the capacity.
	Load float64

	// Network is nil where messages take no time.
	Network *Network
	Rules   agents.Rules
	// Coordinators is their number, or [OnePerSite]. Each serves a run of the sites, and lives at the
	// first. Zero means one, or one per site where they search an overlay.
	Coordinators int
	// Processing is the time that a coordinator needs for a message.
	Processing time.Duration
	Discovery  agents.Discovery

	// Failures make contracts leases, of the length Lease.
	Failures []Failure
	Lease    time.Duration

	Sites     []Site
	Workloads []workload.Workload
}

// NewScenario returns a scenario with the default settings, and no sites or work.
func NewScenario() *Scenario {
	return &Scenario{
		Seed: 1, Runs: 10, Policy: "hybrid", Rules: agents.DefaultRules(), Lease: defaultLease,
		Discovery: agents.Discovery{Overlay: overlay.Protocols["static"], Degree: 6, Hops: 5, Wait: 500 * time.Millisecond},
	}
}

// OnePerSite is the number of coordinators in a grid with no centre at all.
const OnePerSite = -1

func (in *instance) coordinatorCount() int {
	if in.Coordinators == OnePerSite || in.Coordinators == 0 && in.Discovery.Method != agents.Directory {
		return len(in.sites)
	}
	return max(in.Coordinators, 1)
}

// Network is the WAN between the sites.
type Network struct {
	// Star, if set, gives each site a link like this to a hub, in place of the Topology.
	Star     *network.Link
	Topology network.Topology
	// MessageSize is in bytes. A scenario file has [DefaultMessageSize], but zero here means zero.
	MessageSize float64
}

// DefaultMessageSize is about that of a message in ACL text.
const DefaultMessageSize = 1000

// Site is one owner's machines, and the home of some users.
type Site struct {
	Name string
	// Count, if above zero, makes this many sites, named NAME-1 and so on.
	Count int
	// Queue names one of batch.Disciplines. It defaults to "easy".
	Queue string
	// Nodes is where the site sits in the topology, by default at the node of its own name. Several
	// make a site on each, named NAME-NODE or, with no Name, NODE. With a Count the sites take them in turn.
	Nodes     []string
	Resources []Resource
	// Guests, if above zero, limits the jobs that other sites push here and that have not ended.
	Guests int
	// Bidding is the strategy of its users, and Asking that of its owners. Both default to the truth.
	Bidding, Asking market.Strategy
}

// Resource describes a pool of equal cores. Its quantities are drawn once for each run and site.
// Only Cores is required.
type Resource struct {
	// Types are the types of which the resource has one, picked at random.
	Types                            []string
	Cores, Memory, GPUs, Speed, Cost workload.Quantity
}

// names returns the names of the sites that s stands for.
func (s *Site) names() []string {
	if s.Count == 0 && len(s.Nodes) > 1 || s.Name == "" {
		names := slices.Clone(s.Nodes)
		for i := 0; s.Name != "" && i < len(names); i++ {
			names[i] = s.Name + "-" + names[i]
		}
		return names
	}
	if s.Count == 0 {
		return []string{s.Name}
	}
	names := make([]string, s.Count)
	for i := range names {
		names[i] = s.Name + "-" + strconv.Itoa(i+1)
	}
	return names
}

// Varies reports whether anything in the scenario depends on the seed.
func (s *Scenario) Varies() bool {
	if s.Discovery.Method != agents.Directory || s.Rules.Balancing.Peers != agents.EveryPeer || slices.ContainsFunc(s.Failures, func(f Failure) bool {
		return f.MTBF > 0 || f.Kind == BadMessages || draw.Varies(f.For)
	}) {
		return true
	}
	for _, site := range s.Sites {
		if slices.ContainsFunc(site.Resources, func(r Resource) bool {
			return len(r.Types) > 1 || draw.Varies(r.Cores, r.Memory, r.GPUs, r.Speed, r.Cost)
		}) {
			return true
		}
	}
	return slices.ContainsFunc(s.Workloads, func(w workload.Workload) bool { return draw.JobsVary(&w) })
}

func (s *Scenario) hasBareBids() bool {
	return slices.ContainsFunc(s.Workloads, func(w workload.Workload) bool { return draw.HasBareBids(&w) })
}

// valued reports whether every workload says what its jobs are worth. Welfare means nothing otherwise.
func (s *Scenario) valued() bool {
	return !slices.ContainsFunc(s.Workloads, func(w workload.Workload) bool { return !draw.Valued(&w) })
}
