package virtual

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/market"
)

func TestEventsComeOutAsFromASortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type key struct {
			at    market.Time
			class class
			id    int
		}
		var q events
		var sorted []key
		var now market.Time
		for id := range 400 {
			k := key{now + market.Time(rapid.IntRange(0, 3).Draw(t, "delay")), rapid.SampledFrom([]class{early, ordinary, ordinary, late}).Draw(t, "class"), id}
			if sorted = append(sorted, k); k.class == ordinary {
				q.addMessage(now, k.at, 0, nil, k)
			} else {
				q.addTimer(k.at, k.class, nil, k)
			}
			slices.SortStableFunc(sorted, func(a, b key) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.class, b.class)) })
			for len(sorted) > 0 && (id == 399 || rapid.IntRange(0, 3).Draw(t, "pop") == 3) {
				if got := q.next().payload; got != sorted[0] {
					t.Fatalf("got %v, want %v", got, sorted[0])
				}
				now, sorted = sorted[0].at, sorted[1:]
			}
		}
		if q.next() != nil {
			t.Fatal("an event is left")
		}
	})
}
