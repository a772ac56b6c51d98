package overlay

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

const testDegree = 6

// rig runs an overlay in virtual time over a faulty network. Its seed decides everything.
type rig struct {
	protocol     Protocol
	random       *rand.Rand
	now          market.Time
	events       events
	hosts        []*host
	byPeer       map[Peer]*host
	latency      time.Duration // the most; each note draws its own
	loss, repeat float64
	notes        int
	watch        func(from, to Peer, note Note)
}

type host struct {
	rig      *rig
	peer     Peer
	contacts []Peer
	member   Member // nil while it is down
	side     int    // of a partition
}

type event struct {
	at market.Time
	do func()
}

type events []event

func (e events) Len() int           { return len(e) }
func (e events) Less(i, j int) bool { return e[i].at < e[j].at }
func (e events) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)        { *e = append(*e, x.(event)) }
func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

// newRig gives each host the next as its first contact, and two more at random. None has joined.
func newRig(protocol string, size int, seed uint64) *rig {
	r := &rig{protocol: Protocols[protocol], random: rand.New(rand.NewPCG(seed, 0)), byPeer: map[Peer]*host{}}
	for i := range size {
		h := &host{rig: r, peer: &protocols.Agent{Name: fmt.Sprint("node-", i)}}
		r.hosts, r.byPeer[h.peer] = append(r.hosts, h), h
	}
	for i, h := range r.hosts {
		h.contacts = []Peer{r.hosts[(i+1)%size].peer, r.anyHost().peer, r.anyHost().peer}
	}
	return r
}

// start joins every host, and delivers what follows in no time.
func (r *rig) start() *rig {
	for _, h := range r.hosts {
		h.join()
	}
	r.run(0)
	r.latency = 200 * time.Millisecond
	return r
}

func (r *rig) anyHost() *host { return r.hosts[r.random.IntN(len(r.hosts))] }

func (r *rig) within(d time.Duration) time.Duration {
	return time.Duration(r.random.Int64N(int64(d) + 1))
}

func (r *rig) after(d time.Duration, do func()) { heap.Push(&r.events, event{r.now.Add(d), do}) }

func (r *rig) run(d time.Duration) {
	end := r.now.Add(d)
	for len(r.events) > 0 && r.events[0].at <= end {
		next := heap.Pop(&r.events).(event)
		r.now = next.at
		next.do()
	}
	r.now = end
}

func (r *rig) overlay() (peers []Peer, neighbours [][]Peer) {
	for _, h := range r.hosts {
		if h.member != nil {
			peers, neighbours = append(peers, h.peer), append(neighbours, slices.Clone(h.member.Neighbours()))
		}
	}
	return peers, neighbours
}

func (r *rig) shape() Shape { return Measure(r.overlay()) }

func (h *host) Self() Peer         { return h.peer }
func (h *host) Now() market.Time   { return h.rig.now }
func (h *host) Random() *rand.Rand { return h.rig.random }

func (h *host) Send(to Peer, note Note) {
	r, target := h.rig, h.rig.byPeer[to]
	r.notes++
	if r.watch != nil {
		r.watch(h.peer, to, note)
	}
	if target.side != h.side || r.random.Float64() < r.loss {
		return
	}
	deliver := func() {
		if target.member != nil {
			target.member.Hear(h.peer, note)
		}
	}
	r.after(r.within(r.latency), deliver)
	if r.random.Float64() < r.repeat {
		r.after(r.within(2*r.protocol.Period), deliver)
	}
}

func (h *host) join() {
	r := h.rig
	member := r.protocol.New(h, testDegree)
	h.member = member
	member.Join(h.contacts)
	var tick func()
	tick = func() {
		if h.member == member {
			member.Tick()
			r.after(r.protocol.Period, tick)
		}
	}
	r.after(r.within(r.protocol.Period), tick)
}

func (h *host) crash() { h.member = nil }

func (h *host) leave() {
	h.member.Leave()
	h.member = nil
}
