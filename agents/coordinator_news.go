package agents

// Bulletins for the traders whose quotes change. Those with standing quotes get none.

import (
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

type newsdesk struct {
	subscribers []*protocols.Agent
	subscribed  map[*protocols.Agent]bool
	trades      int
	priceSum    market.Rate
	// quiet counts the bulletins since anything happened.
	quiet int
	next  deadline
}

// mostQuietPeriods ends the bulletins to traders who never meet, until there is a new job or a trade.
const mostQuietPeriods = 1000

func (c *Coordinator) subscribe(trader *protocols.Agent) {
	n := &c.newsdesk
	if !n.subscribed[trader] {
		n.subscribed[trader], n.subscribers = true, append(n.subscribers, trader)
	}
}

// stir notes that something has happened that traders may answer to.
func (c *Coordinator) stir() {
	if n := &c.newsdesk; len(n.subscribers) > 0 {
		if n.quiet = 0; !n.next.pending() {
			c.schedule(&n.next, c.now.Add(c.Rules.Period), n)
		}
	}
}

func (c *Coordinator) publish() {
	n := &c.newsdesk
	news := market.News{Trades: n.trades, HighestBid: -1, LowestAsk: -1}
	if n.trades > 0 {
		news.Price = n.priceSum / market.Rate(n.trades)
	}
	for _, s := range c.stalls {
		if s.lot.Free.Cores > 0 && (news.LowestAsk < 0 || s.lot.Ask < news.LowestAsk) {
			news.LowestAsk = s.lot.Ask
		}
	}
	for _, l := range c.lines {
		news.HighestBid = max(news.HighestBid, l.book.TopBid(), l.reserved.TopBid())
	}
	news.HighestBid = max(news.HighestBid, c.parked.TopBid())
	header := c.open(protocols.SealedAuction, nil)
	for _, header.Receiver = range n.subscribers {
		c.send(&protocols.Bulletin{Header: header, News: news})
	}
	n.trades, n.priceSum = 0, 0
	// New quotes can only lead to a trade while jobs wait and cores are free.
	if n.quiet++; news.HighestBid >= 0 && news.LowestAsk >= 0 && n.quiet < mostQuietPeriods {
		c.schedule(&n.next, c.now.Add(c.Rules.Period), n)
	}
}
