package virtual

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

// class orders the events of one instant.
type class uint64

const (
	early class = iota << 62
	ordinary
	late
)

// delivered is the node of a message that only remains to be handled.
const delivered network.Node = -1

// event is a message at a node on its way to an agent or, with no agent, an Action.
type event struct {
	at      market.Time
	order   uint64
	to      *Place
	payload any
	node    network.Node
}

func (e *event) before(f *event) bool { return e.at < f.at || e.at == f.at && e.order < f.order }

// events gives out events by time, then class, then the order in which they were added.
// Nearly all messages are added in that order already, so they go through two plain queues,
// and only the rest pay for a heap.
type events struct {
	instant, inOrder ring
	heap             []event
	popped           event
	added            uint64
}

func (q *events) addMessage(now, at market.Time, node network.Node, to *Place, payload any) {
	q.added++
	var e *event
	switch {
	case at == now:
		e = q.instant.push()
	case q.inOrder.len() == 0 || at >= q.inOrder.last().at:
		e = q.inOrder.push()
	default:
		e = q.pushHeap(at, uint64(ordinary)|q.added)
	}
	e.at, e.order, e.to, e.payload, e.node = at, uint64(ordinary)|q.added, to, payload, node
}

func (q *events) addTimer(at market.Time, c class, to *Place, payload any) {
	q.added++
	e := q.pushHeap(at, uint64(c)|q.added)
	*e = event{at: at, order: uint64(c) | q.added, to: to, payload: payload}
	if to != nil {
		e.node = to.node
	}
}

// next takes out the first event, if any. It is valid until another is added.
func (q *events) next() *event {
	r := &q.inOrder
	if q.instant.len() > 0 && (r.len() == 0 || q.instant.first().before(r.first())) {
		r = &q.instant
	}
	if r.len() > 0 && (len(q.heap) == 0 || r.first().before(&q.heap[0])) {
		return r.pop()
	}
	if len(q.heap) == 0 {
		return nil
	}
	return q.popHeap()
}

// pushHeap returns the slot for an event with this key. The heap is written out, as container/heap
// would allocate for each event.
func (q *events) pushHeap(at market.Time, order uint64) *event {
	key := event{at: at, order: order}
	i := len(q.heap)
	q.heap = append(q.heap, key)
	for ; i > 0 && key.before(&q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	return &q.heap[i]
}

func (q *events) popHeap() *event {
	h, n := q.heap, len(q.heap)-1
	last := &h[n]
	q.popped = h[0]
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h[child+1].before(&h[child]) {
			child++
		}
		if last.before(&h[child]) {
			break
		}
		h[i] = h[child]
	}
	h[i] = *last
	q.heap = h[:n]
	return &q.popped
}

// ring is a first-in, first-out queue. Its size is a power of two.
type ring struct {
	slots      []event
	head, tail int
}

func (r *ring) len() int      { return r.tail - r.head }
func (r *ring) first() *event { return &r.slots[r.head&(len(r.slots)-1)] }
func (r *ring) last() *event  { return &r.slots[(r.tail-1)&(len(r.slots)-1)] }

func (r *ring) push() *event {
	if r.len() == len(r.slots) {
		r.grow()
	}
	r.tail++
	return r.last()
}

func (r *ring) pop() *event {
	e := r.first()
	r.head++
	return e
}

func (r *ring) grow() {
	slots, n := make([]event, max(64, 2*len(r.slots))), r.len()
	for i := range n {
		slots[i] = *r.pop()
	}
	r.slots, r.head, r.tail = slots, 0, n
}
