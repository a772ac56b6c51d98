// Custom is market-sim with a policy and a bidding strategy of its own:
//
//	go run . compare grid.yaml --policies hybrid,widest-first
package main

import (
	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/marketsim"
)

// byWidth serves the job with the most cores first.
func byWidth(job *market.Job, _ market.Rate) float64 { return -float64(job.Cores) }

// thrifty bids a job's value up to 1 credit a core-hour, and half of the rest.
func thrifty(value market.Rate, _ float64) market.Rate { return min(value, (1+value)/2) }

func main() {
	widestFirst := agents.Policies["hybrid"]
	widestFirst.Order = byWidth

	marketsim.Main(
		marketsim.WithPolicy("widest-first", widestFirst),
		marketsim.WithBidding("thrifty", market.Quoting(thrifty)),
	)
}
