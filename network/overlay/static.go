package overlay

// static links a node with its contacts and with those whose contact it is, alive or not.
type static struct {
	neighbourSet
	node Node
}

func newStatic(node Node, _ int) Member { return &static{node: node} }

func (s *static) Join(contacts []Peer) {
	for _, contact := range others(s.node.Self(), contacts) {
		s.add(contact, s.node.Now())
	}
	s.Tick()
}

// Tick gives a node that has returned, or that missed an offer, its links back.
func (s *static) Tick() {
	for _, peer := range s.peers {
		s.node.Send(peer, &link{})
	}
}

func (s *static) Hear(from Peer, note Note) {
	if _, ok := note.(*link); ok && !s.has(from) {
		s.add(from, s.node.Now())
	}
}

// Leave tells nobody, as the links wait for the node's return.
func (s *static) Leave() {}
