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
