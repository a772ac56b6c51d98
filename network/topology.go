package network

import (
	"slices"
	"time"
)

// Topology is a network's layout. A node exists if it is listed or if a link names it.
type Topology struct {
	Nodes []string
	Links []Link
}

// Link joins two nodes. Each direction has the whole bandwidth.
type Link struct {
	From, To string
	// Bandwidth is in bytes per second.
	Bandwidth float64
	Latency   time.Duration
}

// Star links each of the nodes to a hub of its own.
func Star(nodes []string, bandwidth float64, latency time.Duration) Topology {
	hub := "hub"
	for slices.Contains(nodes, hub) {
		hub += "'"
	}
	links := make([]Link, len(nodes))
	for i, node := range nodes {
		links[i] = Link{node, hub, bandwidth, latency}
	}
	return Topology{Links: links}
}

// Components returns the names of the nodes in each connected part, the largest part first. Names,
// and parts of one size, keep the order in which the topology first mentions them.
func (t Topology) Components() [][]string {
	n := New(t, 0)
	var parts [][]string
	for i, v := range n.nodes {
		if v.component > len(parts) {
			parts = append(parts, nil)
		}
		parts[v.component-1] = append(parts[v.component-1], n.names[i])
	}
	slices.SortStableFunc(parts, func(a, b []string) int { return len(b) - len(a) })
	return parts
}
