package sim

import (
	"time"

	"github.com/gridmarket-go/gridmarket/internal/virtual"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

// transfers moves jobs' data between sites, as flows that share the network's links.
type transfers struct {
	world *virtual.World
	// network is nil where data takes no time. nodes holds each site's place in it.
	network *network.Network
	nodes   []network.Node
	// intact is the network as sellers know it, with no link down.
	intact *network.Network
	// wake is the earliest time for which Happen is scheduled.
	wake market.Time
}

// idleTime is how long a transfer would take with the network to itself.
func (t *transfers) idleTime(from, to int, bytes int64) time.Duration {
	if bytes == 0 || t.intact == nil {
		return 0
	}
	return t.intact.TransferTime(t.nodes[from], t.nodes[to], float64(bytes))
}

// move has `then` happen once the bytes have gone from one site to another. It returns nil, and
// leaves `then` to the caller, if that takes no time.
func (t *transfers) move(from, to int, bytes int64, then *execution) *network.Flow {
	if bytes == 0 || t.network == nil || t.nodes[from] == t.nodes[to] {
		return nil
	}
	// Rates are worked out once all the transfers of this instant have begun.
	t.wakeAt(t.world.Now())
	return t.network.StartFlow(t.nodes[from], t.nodes[to], float64(bytes), t.world.Now(), then)
}

func (t *transfers) cancel(f *network.Flow) {
	t.network.CancelFlow(f, t.world.Now())
	t.wakeAt(t.world.Now())
}

func (t *transfers) cut(a, b network.Node, count int) {
	t.network.Cut(a, b, count, t.world.Now())
	t.wakeAt(t.world.Now())
}

// bar stops the data of the executions for which barred is true.
func (t *transfers) bar(barred func(*execution) bool) {
	if t.network != nil {
		t.network.Bar(func(f *network.Flow) bool { return barred(f.Owner.(*execution)) }, t.world.Now())
		t.wakeAt(t.world.Now())
	}
}

func (t *transfers) wakeAt(at market.Time) {
	if at < t.wake {
		t.wake = at
		t.world.LastAt(at, t)
	}
}

func (t *transfers) Happen() {
	if t.world.Now() < t.wake {
		return // scheduled for a flow that has been slowed since
	}
	for flow := range t.network.AdvanceFlows(t.world.Now()) {
		flow.Owner.(*execution).Happen()
	}
	t.wake = market.Never
	t.wakeAt(t.network.NextFlowEvent())
}
