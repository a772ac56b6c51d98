package agents

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/market"
)

func TestIndexAgreesWithReadingEveryListing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var x index
		var all []*listing
		upTo := func(n int) int { return rapid.IntRange(0, n).Draw(t, "") }
		capacity := func() market.Capacity { return market.Capacity{Cores: upTo(4), Memory: int64(upTo(1)), GPUs: upTo(1)} }
		for range upTo(150) {
			if len(all) == 0 || upTo(2) == 0 {
				distance := time.Duration(upTo(3)) * time.Hour
				l := &listing{}
				l.Number, l.Lot.Resource = len(all), &market.Resource{Speed: float64(1 + upTo(1)), Staging: func(*market.Job) time.Duration { return distance }}
				all = append(all, l)
				x.add(l)
			}
			l, ask := all[upTo(len(all)-1)], market.Rate(upTo(4))
			repriced := ask != l.Lot.Ask
			l.Lot.Ask, l.Lot.Free, l.Standing, l.Closed = ask, capacity(), float64(upTo(4)), upTo(9) == 9
			x.update(l.places[0].position, repriced)
			other := all[upTo(len(all)-1)]
			other.Standing = float64(upTo(4))
			x.restand(other.places[0].position, other.Standing)
			x.sort()

			job, need := &market.Job{Cores: 1, Estimate: time.Hour, Input: int64(upTo(1))}, prospect{capacity(), float64(upTo(5))}
			bid := market.Rate(4 - upTo(4))
			want := slices.DeleteFunc(slices.Clone(all), func(l *listing) bool {
				return l.Closed || !l.Lot.Free.Holds(need.free) || l.Lot.Ask > bid || l.Standing > need.standing
			})
			slices.SortStableFunc(want, func(a, b *listing) int {
				p, q := a.Lot.Offer(job), b.Lot.Offer(job)
				return cmp.Or(cmp.Compare(p.Ask, q.Ask), cmp.Compare(p.Takes, q.Takes))
			})
			var got []*listing
			most := 1 + upTo(len(all))
			x.walk(job, bid, need, func(l *listing) bool { got = append(got, l); return len(got) < most })
			if want = want[:min(most, len(want))]; !slices.Equal(got, want) {
				t.Fatalf("the walk gave %d listings, which are not the %d best in order", len(got), len(want))
			}

			even, lowest := func(l *listing) bool { return l.Number%2 == 0 }, math.Inf(1)
			for _, l := range all {
				if even(l) && !l.Closed && l.Lot.Free.Holds(need.free) {
					lowest = min(lowest, l.Standing)
				}
			}
			if got := x.lowest(1, prospect{need.free, math.Inf(1)}, even); got != lowest {
				t.Fatalf("the lowest standing is %v, not %v", lowest, got)
			}
		}
	})
}
