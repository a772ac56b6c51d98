package market_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gridmarket-go/gridmarket/market"
)

type entry = market.Entry[struct{}]

func claim(id int, cores int, bid market.Rate) *entry {
	job := &market.Job{ID: market.JobID(id), Cores: cores, Estimate: time.Hour, Bid: bid}
	return &entry{Claim: market.Claim{Job: job, Bid: bid, Rank: market.Order(market.ByBid).Rank(job, bid)}}
}

func lotOf(cores int, ask market.Rate) market.Lot {
	r := &market.Resource{Cores: cores}
	return market.Lot{Resource: r, Ask: ask, Free: r.Capacity()}
}

// auction returns the price of each winner, by job.
func auction(lot market.Lot, pricing market.Pricing, entries ...*entry) map[market.JobID]market.Rate {
	var book market.Book[struct{}]
	for _, e := range entries {
		book.Add(&entry{Claim: e.Claim})
	}
	prices := map[market.JobID]market.Rate{}
	for _, s := range market.Auction(nil, lot, market.Books[struct{}]{&book}, pricing, 0, func(*entry, market.Reservation) bool { return true }) {
		prices[s.Entry.Job.ID] = s.Price
	}
	return prices
}

func samePrices(a, b map[market.JobID]market.Rate) bool {
	for id, price := range a {
		if other, ok := b[id]; !ok || other != price {
			return false
		}
	}
	return len(a) == len(b)
}

func TestAuction(t *testing.T) {
	type prices = map[market.JobID]market.Rate
	overdue := claim(9, 4, 2)
	overdue.Rank = market.OverdueRank(overdue.Job)
	for name, c := range map[string]struct {
		pricing market.Pricing
		entries []*entry
		want    prices
	}{
		"winners pay the best loser":         {market.SecondPrice, []*entry{claim(1, 4, 10), claim(2, 4, 9), claim(3, 4, 8)}, prices{1: 8, 2: 8}},
		"or their own bids":                  {market.FirstPrice, []*entry{claim(1, 4, 10), claim(2, 4, 9), claim(3, 4, 8)}, prices{1: 10, 2: 9}},
		"a lone bidder pays the reserve":     {market.SecondPrice, []*entry{claim(1, 8, 10)}, prices{1: 1}},
		"a bid below the reserve loses":      {market.SecondPrice, []*entry{claim(1, 1, 0.5)}, prices{}},
		"a loser too wide sets no price":     {market.SecondPrice, []*entry{claim(1, 6, 10), claim(2, 4, 9), claim(3, 2, 3)}, prices{1: 9, 3: 1}},
		"equal bids: the older pays its bid": {market.SecondPrice, []*entry{claim(2, 8, 7), claim(1, 8, 7)}, prices{1: 7}},
		"an overdue job pays the reserve":    {market.SecondPrice, []*entry{claim(1, 8, 10), overdue}, prices{9: 1}},
		"no rule can overcharge":             {func(_, _ market.Rate) market.Rate { return 1e9 }, []*entry{claim(1, 1, 4)}, prices{1: 4}},
		"or undercut":                        {func(_, _ market.Rate) market.Rate { return market.Rate(math.NaN()) }, []*entry{claim(1, 1, 4)}, prices{1: 1}},
	} {
		if got := auction(lotOf(8, 1), c.pricing, c.entries...); !samePrices(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestUnsettledWinnersStayAndSetNoPrice(t *testing.T) {
	var book market.Book[struct{}]
	for _, e := range []*entry{claim(1, 4, 10), claim(2, 4, 9), claim(3, 4, 8)} {
		book.Add(e)
	}
	sales := market.Auction(nil, lotOf(8, 1), market.Books[struct{}]{&book}, market.SecondPrice, 0, func(e *entry, _ market.Reservation) bool { return e.Job.ID == 1 })
	if len(sales) != 1 || sales[0].Price != 8 || book.Len() != 2 {
		t.Errorf("sold %+v and left %d", sales, book.Len())
	}
}

func drawEntries(t *rapid.T) []*entry {
	order := rapid.SampledFrom([]market.Order{market.ByBid, market.ByArrival, market.BySize}).Draw(t, "order")
	entries := make([]*entry, rapid.IntRange(0, 60).Draw(t, "jobs"))
	for i := range entries {
		job := &market.Job{
			ID: market.JobID(i + 1), Submitted: market.Time(rapid.IntRange(0, 5).Draw(t, "submitted")),
			Cores: rapid.IntRange(1, 4).Draw(t, "cores"), GPUs: rapid.IntRange(0, 1).Draw(t, "gpus"), Memory: rapid.Int64Range(0, 8).Draw(t, "memory"),
			Estimate: time.Duration(rapid.IntRange(0, 9).Draw(t, "estimate")) * time.Second, Bid: market.Rate(rapid.IntRange(0, 9).Draw(t, "bid")),
		}
		entries[i] = &entry{Claim: market.Claim{Job: job, Bid: job.Bid, Rank: order.Rank(job, job.Bid)}}
	}
	return entries
}

func drawLot(t *rapid.T, entries []*entry) market.Lot {
	capacity := func() market.Capacity {
		return market.Capacity{Cores: rapid.IntRange(0, 9).Draw(t, "cores"), Memory: rapid.Int64Range(0, 20).Draw(t, "memory"), GPUs: rapid.IntRange(0, 2).Draw(t, "gpus")}
	}
	lot := market.Lot{
		Resource: &market.Resource{Cores: 9, Speed: rapid.SampledFrom([]float64{0, 0.5, 3}).Draw(t, "speed")},
		Ask:      market.Rate(rapid.IntRange(0, 5).Draw(t, "ask")), Free: capacity(),
	}
	if rapid.Bool().Draw(t, "cluster") {
		lot.Resource.Cluster = &market.Cluster{Nodes: []market.Capacity{capacity(), capacity()}}
		lot.Room = market.Room{Shared: true, Cores: rapid.IntRange(-1, 9).Draw(t, "room"), Widest: capacity(), Queue: rapid.Bool().Draw(t, "queue")}
	}
	if len(entries) > 0 && rapid.Bool().Draw(t, "reserved") {
		lot.Reservation = market.Reservation{
			Held: true, For: rapid.SampledFrom(entries).Draw(t, "for").Rank, Spare: capacity(), SpareBid: market.Rate(rapid.IntRange(0, 5).Draw(t, "spare bid")),
			Start: rapid.SampledFrom([]market.Time{0, 2e9, 5e9, market.Never}).Draw(t, "start"),
		}
	}
	return lot
}

func byRank(a, b *entry) int {
	if a.Rank.Before(b.Rank) {
		return -1
	}
	return 1
}

func TestBookAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := drawEntries(t)
		var book market.Book[struct{}]
		for _, e := range entries {
			book.Add(e)
		}
		slices.SortFunc(entries, byRank)
		for len(entries) > 0 {
			lot := drawLot(t, entries)
			var first *entry
			var highest market.Rate
			for _, e := range slices.Backward(entries) {
				if lot.Admits(&e.Claim, 0) {
					first, highest = e, max(highest, e.Bid)
				}
			}
			books := market.Books[struct{}]{&book}
			if books.First(&lot, 0) != first || books.HighestBid(&lot, 0) != highest || books.Outbid(&lot, 0, 4) != (highest > 4) || book.Head() != entries[0] || book.Len() != len(entries) {
				t.Fatalf("the book disagrees on lot %+v", lot)
			}
			gone := rapid.IntRange(0, len(entries)-1).Draw(t, "gone")
			entries[gone].Leave()
			entries = slices.Delete(entries, gone, gone+1)
		}
	})
}

// slowAuction goes down the ranks once, and then prices each winner against every loser.
func slowAuction(lot market.Lot, entries []*entry) map[market.JobID]market.Rate {
	shares := map[*entry]market.Share{}
	for _, e := range slices.SortedFunc(slices.Values(entries), byRank) {
		if lot.Admits(&e.Claim, 0) {
			shares[e] = lot.ShareOf(e.Job, 0)
			if lot.Take(shares[e]); lot.Reservation.For == e.Rank {
				lot.Reservation = market.Reservation{}
			}
		}
	}
	prices := map[market.JobID]market.Rate{}
	for winner, share := range shares {
		without, price := lot, lot.Ask
		without.Return(share)
		for _, e := range entries {
			if _, won := shares[e]; !won && without.Admits(&e.Claim, 0) {
				price = max(price, e.Bid)
			}
		}
		prices[winner.Job.ID] = min(price, winner.Bid)
	}
	return prices
}

func TestAuctionAgreesWithASlowOneInAnyOrderOfBids(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := drawEntries(t)
		lot := drawLot(t, entries)
		got, want := auction(lot, market.SecondPrice, rapid.Permutation(entries).Draw(t, "order")...), slowAuction(lot, entries)
		if !samePrices(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTenderPicksTheBestOfferInAnyOrder(t *testing.T) {
	offers := []market.Offer{
		{Ask: 3, Takes: 5, Leftover: 0}, {Ask: 2, Takes: 9, Leftover: 0}, {Ask: 2, Takes: 7, Leftover: 4},
		{Ask: 2, Takes: 7, Leftover: 1}, {Ask: 2, Takes: 7, Leftover: 1}, {Ask: 11},
	}
	rapid.Check(t, func(t *rapid.T) {
		tender := market.NewTender(10)
		for _, seller := range rapid.Permutation([]int{0, 1, 2, 3, 4, 5}).Draw(t, "order") {
			tender.Consider(seller, offers[seller])
		}
		if winner, _ := tender.Winner(); winner != 3 || tender.Price(market.SecondPrice) != 2 {
			t.Fatalf("seller %d won at %v", winner, tender.Price(market.SecondPrice))
		}
	})
}

func TestTenderPrices(t *testing.T) {
	tender := market.NewTender(10)
	if tender.Consider(0, market.Offer{Ask: 12}); func() bool { _, ok := tender.Winner(); return ok }() {
		t.Error("an ask above the bid won")
	}
	for i, step := range []struct{ ask, first, second market.Rate }{{4, 4, 10}, {7, 4, 7}, {1, 1, 4}} {
		tender.Consider(i+1, market.Offer{Ask: step.ask})
		if first, second := tender.Price(market.FirstPrice), tender.Price(market.SecondPrice); first != step.first || second != step.second {
			t.Errorf("after an ask of %v: first price %v, second price %v", step.ask, first, second)
		}
	}
}

func TestChargeIsForTheTimeUsedAndNeverAboveTheValue(t *testing.T) {
	c := market.Contract{Job: &market.Job{Cores: 4, Value: 30 * market.Credit}, Resource: &market.Resource{Speed: 2, Cost: 1}, Price: 3}
	if price, cost := c.Charge(0, market.Time(time.Hour)); price != 24*market.Credit || cost != 4*market.Credit {
		t.Errorf("one hour: price %v, cost %v", price, cost)
	}
	if price, _ := c.Charge(0, market.Time(2*time.Hour)); price != c.Job.Value {
		t.Errorf("two hours: price %v", price)
	}
}

func TestOverflowSaturates(t *testing.T) {
	if market.Credits(1e13) != market.MaxMoney || (market.MaxMoney-1).Plus(2) != market.MaxMoney ||
		market.Time(1).Add(market.Forever-1) != market.Never || market.Time(5).Add(market.Seconds(1e10)) != market.Never {
		t.Error("a sum wrapped around")
	}
}
