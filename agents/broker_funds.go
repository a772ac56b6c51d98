package agents

// A job's money. It is pledged while the job bids, so that a user's bids together never exceed their
// funds, held in escrow from the award, and paid out or returned when the attempt ends.

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Funding limits what a user can spend.
type Funding struct {
	Initial market.Money
	// Allowance is paid at the end of each Period, counted from time 0. Both may be zero.
	Allowance market.Money
	Period    time.Duration
	// Open says that a [Grant] may come, so that a job without funds waits and is not rejected.
	Open bool
	// Horizon, unless zero, is the most run time that money is set aside for, so that a backlog of long
	// jobs does not tie up all of it. A job that costs more than is left at its end pays what is left.
	Horizon time.Duration
}

// Cover returns what is set aside for a job at a price. The Funding may be nil.
func (f *Funding) Cover(job *market.Job, price market.Rate) market.Money {
	return min(price.For(f.coreHours(job)), job.Value)
}

func (f *Funding) coreHours(job *market.Job) float64 {
	if f != nil && f.Horizon > 0 && job.Estimate > f.Horizon {
		return market.CoreHours(job.Cores, f.Horizon)
	}
	return job.CoreHours()
}

// Grant tells a broker to add to the funds of one of a patron's users.
type Grant struct {
	Patron *Patron
	User   string
	Amount market.Money
}

// wallet is one user's money.
type wallet struct {
	patron                 *Patron
	user                   string
	funds, pledged, escrow *market.Account

	// The rest is used only where funds are limited. Jobs get them in order of submission: unfunded
	// lists those that wait for them, and short is one that bids less than it wants to.
	unfunded []*jobCase
	short    *jobCase
	// bidding counts the jobs that have a pledge.
	bidding int
	// mint is where its funds came from, and so records how much it has been given.
	mint    *market.Account
	granted market.Money
	payday  deadline
}

type walletKey struct {
	patron *Patron
	user   string
}

// purse is the money that is set aside for one attempt.
type purse struct {
	pledged, escrow market.Money
	// unfunded says that the client has been told that the job waits for money.
	bidding, unfunded bool
}

func (b *Broker) walletOf(job *market.Job) *wallet {
	return b.wallet(walletKey{b.client.PatronOf(job), job.User})
}

func (b *Broker) wallet(key walletKey) *wallet {
	if w := b.lastWallet; w != nil && w.patron == key.patron && w.user == key.user {
		return w
	}
	w := b.wallets[key]
	if w == nil {
		owner := b.Self.Name + "/" + key.patron.Name + "/" + key.user
		w = &wallet{
			patron: key.patron, user: key.user, funds: b.ledger.Account(market.Funds, owner),
			pledged: b.ledger.Account(market.Pledged, owner), escrow: b.ledger.Account(market.Escrow, owner),
		}
		if b.wallets[key] = w; w.patron.Funding != nil {
			w.mint = b.ledger.Account(market.Mint, owner)
		}
		// What an earlier life set aside is set aside again as its jobs are restored.
		b.ledger.Transfer(w.pledged, w.funds, w.pledged.Balance())
		b.ledger.Transfer(w.escrow, w.funds, w.escrow.Balance())
	}
	b.lastWallet = w
	return w
}

func (b *Broker) addFunds(g Grant) {
	w := b.wallet(walletKey{g.Patron, g.User})
	w.granted = w.granted.Plus(g.Amount)
	b.fund(w)
}

// mint pays into a wallet with limited funds all that is due by now, and returns the periods that have passed.
func (b *Broker) mint(w *wallet) (periods market.Time) {
	funding := w.patron.Funding
	if funding.Period > 0 {
		periods = b.now / market.Time(funding.Period)
	}
	due := funding.Initial.Plus(w.granted).Plus(market.Credits(funding.Allowance.Credits() * float64(periods)))
	b.ledger.Transfer(w.mint, w.funds, due+w.mint.Balance())
	return periods
}

// pledge sets aside what the job's wanted bid could cost, or as much as there is, and returns the bid
// that this covers. A pledge never shrinks, as an award at the earlier bid may be on its way.
func (b *Broker) pledge(c *jobCase) market.Rate {
	w := c.wallet
	if w.patron.Funding == nil {
		return c.wanted
	}
	if !c.bidding {
		c.bidding, w.bidding = true, w.bidding+1
	}
	need := w.patron.Funding.Cover(c.job, c.wanted)
	more := max(min(need-c.pledged, w.funds.Balance()), 0)
	b.ledger.Transfer(w.funds, w.pledged, more)
	c.pledged += more
	if b.remember(c); c.pledged >= need {
		return c.wanted
	}
	return min(c.wanted, market.Rate(c.pledged.Credits()/w.patron.Funding.coreHours(c.job)))
}

// requestWhenFunded puts a job on the market as soon as its user can pay for it.
func (b *Broker) requestWhenFunded(c *jobCase) {
	if w := c.wallet; w.patron.Funding != nil {
		c.asked, c.manager, w.unfunded = nil, nil, append(w.unfunded, c)
		b.remember(c)
		b.schedule(&c.due, c.job.StartBy().Add(1), c)
		if b.fund(w); c.asked == nil {
			c.unfunded = true
			b.client.Waiting(c.job, reasonUnfunded)
		}
		return
	}
	b.request(c)
}

// fund spends a wallet's free money on the jobs that lack it. A job whose whole bid cannot be covered
// waits while the user has others bidding, and otherwise bids all that is left.
func (b *Broker) fund(w *wallet) {
	funding := w.patron.Funding
	if funding == nil {
		return
	}
	periods := b.mint(w)
	if c := w.short; c != nil {
		if b.rebid(c, c.wanted); c.bid >= c.wanted {
			w.short = nil
		} else if c.pricedOut && !c.cancelled && funding.Allowance == 0 && !funding.Open && w.bidding == 1 && w.escrow.Balance() == 0 {
			c.broke = true // and it must not keep the money from the jobs behind it
			b.withdraw(c)
		}
	}
	for c := w.nextUnfunded(); c != nil && w.short == nil && (w.bidding == 0 || funding.Cover(c.job, c.wanted) <= w.funds.Balance()); c = w.nextUnfunded() {
		w.unfunded = w.unfunded[1:]
		if b.unschedule(&c.due); c.unfunded {
			c.unfunded = false
			b.client.Waiting(c.job, "")
		}
		if b.request(c); c.bid < c.wanted {
			w.short = c
		}
	}
	if funding.Period > 0 && funding.Allowance > 0 && (w.short != nil || len(w.unfunded) > 0) && !w.payday.pending() {
		b.paydays++
		b.schedule(&w.payday, (periods * market.Time(funding.Period)).Add(funding.Period), w)
	}
}

// nextUnfunded drops those that have been cancelled only when they come first, or cancelling an array
// would take quadratic time.
func (w *wallet) nextUnfunded() *jobCase {
	for ; len(w.unfunded) > 0; w.unfunded = w.unfunded[1:] {
		if c := w.unfunded[0]; !c.cancelled {
			return c
		}
	}
	return nil
}

// AwaitsAllowance reports whether a job waits for money that is to come. Only a host that shares the
// broker's goroutine may call it.
func (b *Broker) AwaitsAllowance() bool { return b.paydays > 0 }

// hold turns a job's pledge into escrow for its contract.
func (b *Broker) hold(c *jobCase, price market.Rate) {
	if c.escrow > 0 {
		return
	}
	w, amount := c.wallet, c.wallet.patron.Funding.Cover(c.job, price)
	if b.unpledge(c); w.patron.Funding != nil {
		amount = min(amount, w.funds.Balance())
	}
	b.ledger.Transfer(w.funds, w.escrow, amount)
	c.escrow = amount
	b.remember(c)
	b.fund(w)
}

func (b *Broker) unpledge(c *jobCase) {
	w := c.wallet
	if c.bidding {
		b.ledger.Transfer(w.pledged, w.funds, c.pledged)
		c.pledged, c.bidding, w.bidding = 0, false, w.bidding-1
	}
	if w.short == c {
		w.short = nil
	}
}

// pay closes an attempt's purse. It pays the seller, if any, the price or as much as the user has,
// and returns what was paid.
func (b *Broker) pay(c *jobCase, seller *protocols.Agent, price market.Money) market.Money {
	w := c.wallet
	b.unpledge(c)
	b.ledger.Transfer(w.escrow, w.funds, c.escrow)
	if c.escrow = 0; c.asked == nil && !c.cancelled {
		w.unfunded = slices.DeleteFunc(w.unfunded, func(other *jobCase) bool { return other == c })
	}
	if w.patron.Funding != nil {
		price = min(price, w.funds.Balance())
	}
	if price > 0 {
		earnings := b.earnings[seller]
		if earnings == nil {
			earnings = b.ledger.Account(market.Earnings, seller.Name)
			b.earnings[seller] = earnings
		}
		b.ledger.Transfer(w.funds, earnings, price)
	}
	return price
}
