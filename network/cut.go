package network

// Nowhere is where [Network.Forward] takes a message that has no way on.
const Nowhere Node = -2

// Cut takes the links between two nodes down, or with a negative count undoes that. Messages go
// around them where they can. Flows cannot, so a network that is cut must carry none.
func (n *Network) Cut(a, b Node, count int) {
	for _, c := range n.nodes[a].out {
		if c.to == b {
			c.cuts, c.reverse.cuts = c.cuts+count, c.reverse.cuts+count
		}
	}
	for i := range n.nodes {
		n.nodes[i].towards = nil
	}
}
