package market

// Pricing sets the price of a trade from the winner's own figure and the runner-up's. Where nobody
// else competes, the runner-up is the other side's reserve price. A nil Pricing charges the ask.
type Pricing func(winner, runnerUp Rate) Rate

// FirstPrice makes the winner's own ask or bid the price.
func FirstPrice(winner, _ Rate) Rate { return winner }

// SecondPrice makes the runner-up's ask or bid the price.
func SecondPrice(_, runnerUp Rate) Rate { return runnerUp }

// between applies the rule, and keeps its answer within what both sides agreed to.
func (p Pricing) between(ask, bid, winner, runnerUp Rate) Rate {
	if p == nil {
		return ask
	}
	if price := p(winner, runnerUp); price >= ask { // false for NaN too
		return min(price, bid)
	}
	return ask
}
