package network_test

import (
	"math"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

// nextFinish plays the flows until one finishes, and returns when, or +Inf if none does.
func nextFinish(n *network.Network) float64 {
	for now := n.NextFlowEvent(); now != market.Never; now = n.NextFlowEvent() {
		if len(owners(n, now)) > 0 {
			return now.Seconds()
		}
	}
	return math.Inf(1)
}

func TestFlowGoesAroundACutLinkAndComesBack(t *testing.T) {
	n := network.New(network.Topology{Links: []network.Link{link("a", "b", 10, 0), link("a", "c", 1, time.Second), link("c", "b", 2, time.Second)}}, 0)
	n.StartFlow(0, 1, 100, 0, nil)
	n.Cut(0, 1, 1, 4*second)   // 40 bytes have gone
	n.Cut(0, 1, -1, 14*second) // and 10 more
	if at := nextFinish(n); at != 19 {
		t.Errorf("it finished at %v", at)
	}
	for i, want := range []float64{90, 10, 10} {
		if got := n.Loads()[i].Out.DataBytes; got != want {
			t.Errorf("link %d carried %v bytes", i, got)
		}
	}
}

func TestFlowsWithNoWayOnStandStill(t *testing.T) {
	n := pair(0)
	n.StartFlow(0, 1, 10, 0, nil)
	n.Cut(0, 1, 1, 4*second)
	n.StartFlow(1, 0, 7, 5*second, nil)
	n.CancelFlow(n.StartFlow(0, 1, 1, 5*second, nil), 6*second)
	if at := nextFinish(n); !math.IsInf(at, 1) {
		t.Fatalf("one finished at %v", at)
	}
	n.Cut(0, 1, -1, 100*second)
	if first, last := nextFinish(n), nextFinish(n); first != 106 || last != 107 {
		t.Errorf("they finished at %v and %v", first, last)
	}
}

func TestBarredFlowLeavesItsShareToOthers(t *testing.T) {
	n := pair(0)
	n.StartFlow(0, 1, 10, 0, "barred")
	n.StartFlow(0, 1, 10, 0, "free")
	n.Bar(func(f *network.Flow) bool { return f.Owner == "barred" }, 4*second)
	if at := nextFinish(n); at != 12 {
		t.Errorf("the free one finished at %v", at)
	}
	n.Bar(nil, 20*second)
	if at := nextFinish(n); at != 28 {
		t.Errorf("the other finished at %v", at)
	}
}
