package sim

import (
	"fmt"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/draw"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

const defaultQueue = "easy"

// layout is a scenario's sites, one by one.
type layout struct {
	sites []site
	// byName finds a site by its name, and all the sites of an entry with a count by the entry's.
	byName map[string][]int
}

type site struct {
	*Site
	key, name, node string
}

func (s *Scenario) layout() *layout {
	l := &layout{byName: map[string][]int{}}
	for i := range s.Sites {
		entry, key := &s.Sites[i], fmt.Sprintf("sites.%d", i)
		for k, name := range entry.names() {
			l.byName[name] = append(l.byName[name], len(l.sites))
			if name != entry.Name {
				l.byName[entry.Name] = append(l.byName[entry.Name], len(l.sites))
			}
			node := name
			if len(entry.Nodes) > 0 {
				node = entry.Nodes[k%len(entry.Nodes)]
			}
			if s.Network != nil && s.Network.Star != nil {
				node = name
			}
			l.sites = append(l.sites, site{entry, key, name, node})
		}
	}
	return l
}

// numbersOf returns the named sites in order, or all if none is named.
func (l *layout) numbersOf(names []string) (numbers []int) {
	for _, name := range names {
		numbers = append(numbers, l.byName[name]...)
	}
	for i := 0; len(names) == 0 && i < len(l.sites); i++ {
		numbers = append(numbers, i)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// sitesOf returns the sites at which a workload is submitted.
func (l *layout) sitesOf(w *workload.Workload) (sites []draw.Site) {
	for _, n := range l.numbersOf(w.At) {
		sites = append(sites, draw.Site{Number: n, Name: l.sites[n].name})
	}
	return sites
}

// connect returns an idle network, or nil where messages take no time.
func (l *layout) connect(n *Network) *network.Network {
	if n == nil {
		return nil
	}
	return network.New(l.topology(n), n.MessageSize)
}

func (l *layout) topology(n *Network) network.Topology {
	switch {
	case n == nil:
		return network.Topology{}
	case n.Star == nil:
		return n.Topology
	}
	nodes := make([]string, len(l.sites))
	for i, s := range l.sites {
		nodes[i] = s.node
	}
	return network.Star(nodes, n.Star.Bandwidth, n.Star.Latency)
}

// nodesIn returns each site's node. Without a network, all are at the same one.
func (l *layout) nodesIn(net *network.Network) []network.Node {
	nodes := make([]network.Node, len(l.sites))
	for i := 0; net != nil && i < len(nodes); i++ {
		nodes[i], _ = net.Node(l.sites[i].node)
	}
	return nodes
}
