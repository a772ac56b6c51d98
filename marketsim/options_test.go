package marketsim

import (
	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
)

// programs are those that the scripts can run.
var programs = map[string]func(){
	"market-sim": func() { Main() },
	"taken-name": func() { Main(WithBidding("zip", market.ZIP)) },
	"bad-name":   func() { Main(WithPolicy("My Policy", agents.Policies["fifo"])) },
	"faulty": func() {
		policy := agents.Policies["hybrid"]
		policy.Negotiation = func(agents.Conditions) market.Mechanism { panic("undecided") }
		Main(
			WithPolicy("undecided", policy),
			WithBidding("moody", market.Quoting(func(market.Rate, float64) market.Rate { panic("no bid") })),
			WithAsking("generous", market.Quoting(func(market.Rate, float64) market.Rate { return -1 })),
		)
	},
}
