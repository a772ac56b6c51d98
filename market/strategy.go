package market

import (
	"cmp"
	"math/rand/v2"
)

// Side is the side of the market that a trader is on.
type Side int8

// A Side's value is the direction in which its profit grows with the price.
const (
	Buyer  Side = -1
	Seller Side = 1
)

// Trader turns what something is worth to a trader into what it quotes. Its agent keeps the quote
// honest in one respect: no bid is above the value, and no ask below the cost.
type Trader interface {
	// Quote returns the bid for a job whose truthful bid is limit, or the ask for cores that cost
	// limit and of which the share `busy` is in use.
	Quote(limit Rate, busy float64) Rate
}

// Learner is a Trader whose quotes change as the market moves. It is told the news of each trading
// period, and then quotes again.
type Learner interface {
	Trader
	// Learn gets the news. `active` says that the trader has a waiting job, or free cores.
	Learn(news News, active bool)
}

// News is what the market did in one trading period.
type News struct {
	// Trades counts the contracts awarded, and Price is their mean.
	Trades int  `json:"trades"`
	Price  Rate `json:"price"`
	// HighestBid and LowestAsk are the best that are left unmet. They are negative if there are none.
	HighestBid Rate `json:"highest_bid"`
	LowestAsk  Rate `json:"lowest_ask"`
}

// Strategy makes a trader, which draws only from the given stream. A nil Strategy is truthful.
type Strategy func(side Side, random *rand.Rand) Trader

// Quote asks the trader, which may be nil, and holds its answer to the limit.
func (s Side) Quote(t Trader, limit Rate, busy float64) Rate {
	if t == nil {
		return limit
	}
	switch quote := t.Quote(limit, busy); {
	case s == Buyer && quote < limit:
		return max(quote, 0)
	case s == Seller && quote > limit:
		return min(quote, highestAsk)
	}
	return limit // for NaN too
}

// highestAsk keeps sums of asks finite.
const highestAsk Rate = 1e18

type rule func(limit Rate, busy float64) Rate

func (r rule) Quote(limit Rate, busy float64) Rate { return r(limit, busy) }

// Quoting makes a strategy of a function that keeps no state. Its arguments are those of [Trader.Quote].
func Quoting(quote func(limit Rate, busy float64) Rate) Strategy {
	return func(Side, *rand.Rand) Trader { return rule(quote) }
}

// Margin shades bids, or marks asks up, by the given share of the limit.
func Margin(share float64) Strategy {
	return func(side Side, _ *rand.Rand) Trader {
		return rule(func(limit Rate, _ float64) Rate { return limit * Rate(max(1+float64(float64(side)*share), 0)) })
	}
}

// Capped bids truthfully, but never more than the cap.
func Capped(most Rate) Strategy {
	return Quoting(func(limit Rate, _ float64) Rate { return min(limit, most) })
}

// ByUtilisation asks the cost when idle, and rises to a mark-up of the given share when full.
func ByUtilisation(share float64) Strategy {
	return Quoting(func(limit Rate, busy float64) Rate { return limit * (1 + Rate(share*busy)) })
}

// ZIC is Gode and Sunder's zero-intelligence trader with a budget constraint. In each period it
// quotes at random: a buyer between zero and its value, a seller between its cost and the ceiling.
// A ceiling of zero stands for twice the cost.
func ZIC(ceiling Rate) Strategy {
	return func(side Side, random *rand.Rand) Trader {
		return &zic{side: side, ceiling: ceiling, random: random, draw: random.Float64()}
	}
}

type zic struct {
	side    Side
	ceiling Rate
	random  *rand.Rand
	draw    float64
}

func (z *zic) Learn(News, bool) { z.draw = z.random.Float64() }

func (z *zic) Quote(limit Rate, _ float64) Rate {
	if z.side == Buyer {
		return limit * Rate(z.random.Float64()) // anew for each job
	}
	return limit + Rate((cmp.Or(z.ceiling, 2*limit)-limit)*Rate(z.draw)) // once for the period, as adverts are many
}
