package agents

// What a broker bids, and how it changes its bids.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Patron is a group of users who bid alike and have the same funding. The zero value bids
// truthfully, with no limit on spending.
type Patron struct {
	// Name keeps its users' accounts apart from those of another patron's users.
	Name   string
	Trader market.Trader
	// Funding is what each of its users has, or nil.
	Funding *Funding
}

// Rebid tells a broker to change the bid of a job. It has no effect on a contract already made.
type Rebid struct {
	Job market.JobID
	Bid market.Rate
}

func (c *jobCase) onMarket() bool { return c.asked != nil && c.manager == nil }

func (c *jobCase) learner() market.Learner {
	learner, _ := c.wallet.patron.Trader.(market.Learner)
	return learner
}

// quote sets the bid that a job would make with funds enough.
func (b *Broker) quote(c *jobCase) {
	c.wanted = market.Buyer.Quote(c.wallet.patron.Trader, c.job.Bid, 0)
	if learner := c.learner(); learner != nil {
		b.flexible = append(b.flexible, c.job.ID)
		if !slices.Contains(b.learning, c.wallet.patron) {
			b.learning = append(b.learning, c.wallet.patron)
		}
	}
}

func (b *Broker) rebid(c *jobCase, wanted market.Rate) {
	if c == nil {
		return
	}
	if c.wanted = wanted; !c.onMarket() {
		return
	}
	if bid := b.pledge(c); bid != c.bid {
		c.bid, c.pricedOut = bid, false
		b.deliver(&protocols.Bid{Header: b.about(c, c.asked), Attempt: c.current(), Bid: bid})
	}
}

// learn passes the news to the traders, and sends the bids that they then change.
func (b *Broker) learn(msg *protocols.Bulletin) {
	waiting := map[*Patron]bool{}
	b.flexible = slices.DeleteFunc(b.flexible, func(id market.JobID) bool {
		c := b.cases.get(id)
		if c != nil && c.manager == nil {
			waiting[c.wallet.patron] = true
		}
		return c == nil
	})
	for _, patron := range b.learning {
		patron.Trader.(market.Learner).Learn(msg.News, waiting[patron])
	}
	for _, id := range b.flexible {
		if c := b.cases.get(id); c.manager == nil {
			b.rebid(c, market.Buyer.Quote(c.learner(), c.job.Bid, 0))
		}
	}
}

// answerPrice says which of the jobs in an open auction accept its present price.
func (b *Broker) answerPrice(call *protocols.PriceCall) {
	answer := &protocols.PriceAnswer{Header: call.Reply(), Ticket: call.Ticket, Round: call.Round}
	for _, attempt := range call.Attempts {
		if c := b.current(attempt); c != nil && !c.cancelled && c.bid >= call.Price {
			answer.Attempts = append(answer.Attempts, attempt)
		}
	}
	b.send(answer)
}
