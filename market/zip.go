package market

import "math/rand/v2"

// ZIP is Cliff's "zero intelligence plus" trader, which moves its margin towards the prices that it
// sees. His rules follow every shout in a double auction. Here they follow each period's news: its
// mean price if there were trades, and otherwise the best unmet quote on the trader's own side.
func ZIP(side Side, random *rand.Rand) Trader {
	between := func(low, high float64) float64 { return low + float64((high-low)*random.Float64()) }
	return &zip{side: side, random: random, margin: between(0.05, 0.35), rate: between(0.1, 0.5), momentum: between(0, 0.1)}
}

type zip struct {
	side           Side
	random         *rand.Rand
	rate, momentum float64
	// margin is a share of the limit. The latest limit and quote are those that it learns from.
	margin       float64
	limit, quote Rate
	quoted       bool
	change       Rate
}

func (z *zip) Quote(limit Rate, _ float64) Rate {
	// A seller whose cores cost nothing has no margin to speak of, so an unchanged limit keeps its quote.
	if !z.quoted || limit != z.limit {
		z.limit, z.quote, z.quoted = limit, limit*Rate(1+float64(float64(z.side)*z.margin)), true
	}
	return max(z.quote, 0) // a buyer's momentum can carry it below
}

func (z *zip) Learn(news News, active bool) {
	greedier := Rate(z.side)
	unmet := news.LowestAsk
	if z.side == Buyer {
		unmet = news.HighestBid
	}
	switch {
	case !z.quoted:
	case news.Trades > 0 && (news.Price-z.quote)*greedier >= 0:
		z.aim(news.Price, greedier) // it could have traded on better terms
	case news.Trades > 0 && active:
		z.aim(news.Price, -greedier)
	case active && unmet >= 0:
		z.aim(unmet, -greedier)
	}
}

// aim moves the quote towards a target a little beyond the price, in the given direction.
func (z *zip) aim(price, direction Rate) {
	// Cliff adds up to 5% and up to 5 cents, at prices of about 2.50. The second part is scaled to suit any price.
	beyond := Rate(0.05*z.random.Float64()) + Rate(0.02*z.random.Float64())
	target := Rate(price * (1 + Rate(direction*beyond)))
	z.change = Rate(Rate(z.momentum)*z.change) + Rate(Rate((1-z.momentum)*z.rate)*(target-z.quote))
	if z.quote += z.change; (z.quote-z.limit)*Rate(z.side) < 0 {
		z.quote = z.limit
	}
	if z.limit > 0 {
		z.margin = float64((z.quote/z.limit - 1) * Rate(z.side))
	}
}
