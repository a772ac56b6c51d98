package network_test

import (
	"math"
	"testing"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
)

func TestLoadsCountEachDirectionOfEachLink(t *testing.T) {
	n := network.New(network.Star([]string{"a", "b", "idle"}, 1000, 0), 2)
	a, b := node(n, "a"), node(n, "b")
	travel(n, a, b, 0)
	travel(n, a, b, 0)
	n.StartFlow(a, b, 500, 0, nil)
	n.CancelFlow(n.StartFlow(b, a, 9000, 0, nil), market.Time(3*time.Second))
	there, back := network.Carried{Messages: 2, MessageBytes: 4, DataBytes: 500}, network.Carried{DataBytes: 3000}
	for i, want := range [][2]network.Carried{{there, back}, {back, there}, {}} {
		l := n.Loads()[i]
		l.Out.DataBytes, l.Back.DataBytes = math.Round(l.Out.DataBytes), math.Round(l.Back.DataBytes)
		if got := [2]network.Carried{l.Out, l.Back}; got != want {
			t.Errorf("the link from %s carried %+v, want %+v", l.From, got, want)
		}
	}
}
