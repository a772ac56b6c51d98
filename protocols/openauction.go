package protocols

import (
	"fmt"

	"github.com/gridmarket-go/gridmarket/market"
)

// AuctionNotice tells a broker that an English or Dutch auction begins, or is over.
type AuctionNotice struct {
	Header
	Seller *Agent `json:"seller"`
	Cores  int    `json:"cores"`
	Over   bool   `json:"over,omitempty"`
}

// PriceCall asks a broker which of its jobs in an open auction accept a price.
type PriceCall struct {
	Header
	Ticket   Ticket           `json:"ticket"`
	Round    int              `json:"round"`
	Price    market.Rate      `json:"price"`
	Attempts []market.Attempt `json:"attempts"`
}

// PriceAnswer proposes to buy at the called price for the listed jobs. With none it is a refuse.
// FIPA lets a bidder stay silent instead, but every round would then last until its deadline.
type PriceAnswer struct {
	Header
	Ticket   Ticket           `json:"ticket"`
	Round    int              `json:"round"`
	Attempts []market.Attempt `json:"attempts"`
}

// AuctionVerdict accepts or rejects a job's proposal in the round that decided an open auction.
// The seller still has the last word, so a broker acts only on [Awarded].
type AuctionVerdict struct {
	Header
	market.Attempt
	Won   bool        `json:"won"`
	Price market.Rate `json:"price"`
}

// Bulletin calls for new quotes from a trader that learns, with the news of the last period.
// A broker answers with a [Bid] for each that it changes, and a manager with an [Advert].
type Bulletin struct {
	Header
	News market.News `json:"news"`
}

// Performative implements [Message].
func (*AuctionNotice) Performative() Performative { return ActInform }

// Performative implements [Message].
func (*PriceCall) Performative() Performative { return ActCFP }

// Performative implements [Message].
func (*Bulletin) Performative() Performative { return ActCFP }

// Performative implements [Message].
func (m *PriceAnswer) Performative() Performative {
	if len(m.Attempts) == 0 {
		return ActRefuse
	}
	return ActPropose
}

// Performative implements [Message].
func (m *AuctionVerdict) Performative() Performative {
	if m.Won {
		return ActAcceptProposal
	}
	return ActRejectProposal
}

// Gist implements [Message].
func (m *AuctionNotice) Gist() string {
	if m.Over {
		return "the auction is over"
	}
	return fmt.Sprintf("auction of %s at %s", cores(m.Cores), m.Seller.Name)
}

// Gist implements [Message].
func (m *PriceCall) Gist() string { return fmt.Sprintf("%.4g for %v?", m.Price, m.Attempts) }

// Gist implements [Message].
func (m *PriceAnswer) Gist() string { return fmt.Sprint(m.Attempts) }

// Gist implements [Message].
func (m *AuctionVerdict) Gist() string { return fmt.Sprintf("%v at %.4g", m.Attempt, m.Price) }

// Gist implements [Message].
func (m *Bulletin) Gist() string {
	return fmt.Sprintf("%d trades, at a mean of %.4g", m.News.Trades, m.News.Price)
}
