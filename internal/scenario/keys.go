package scenario

// The keys of a scenario file.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

func (f *File) decode(v value) {
	s := f.Scenario
	v.decode(fields{
		"name":    func(v value) { s.Name = v.string() },
		"seed":    func(v value) { s.Seed = decodeSeed(v) },
		"runs":    func(v value) { s.Runs = v.count() },
		"policy":  func(v value) { s.Policy = v.keyword() },
		"warmup":  func(v value) { s.Warmup = v.duration() },
		"load":    func(v value) { s.Load = v.positive(number) },
		"network": func(v value) { s.Network = f.decodeNetwork(v) },
		"market":  func(v value) { decodeMarket(v, &s.Rules) },
		"search": func(v value) {
			v.decode(fields{"limit": func(v value) { s.Rules.SearchLimit = decodeLimit(v) }})
		},
		"coordinators": func(v value) {
			v.decode(fields{
				"count": func(v value) {
					if v.count() > 1 {
						v.failf("a grid has one coordinator")
					}
				},
				"processing": func(v value) { s.Processing = v.duration() },
			})
		},
		"sites":     func(v value) { s.Sites = each(v, decodeSite) },
		"workloads": func(v value) { s.Workloads = each(v, f.decodeWorkload) },
	})
	for i := range s.Sites {
		if slices.Equal(s.Sites[i].Nodes, []string{"each"}) && *v.err == nil {
			s.Sites[i].Nodes = f.everyNode(v.at(v.nearest(fmt.Sprintf("sites.%d.node", i)), fmt.Sprintf("sites.%d.node", i)))
		}
	}
}

func decodeSeed(v value) uint64 {
	seed, err := strconv.ParseUint(v.string(), 10, 64)
	if err != nil {
		v.failf("must be a whole number, 0 or more, not %s", v.text)
	}
	return seed
}

func decodeLimit(v value) int {
	if v.keyword() == "all" {
		return agents.EverySeller
	}
	if _, err := number(v.text); err != nil {
		v.failf("must be a number, or all")
	}
	return v.count()
}

var pricings = map[string]market.Pricing{"first-price": market.FirstPrice, "second-price": market.SecondPrice}

var auctionForms = map[string]agents.AuctionForm{"sealed": agents.Sealed, "english": agents.English, "dutch": agents.Dutch}

func decodeMarket(v value, rules *agents.Rules) {
	v.decode(fields{
		"threshold": func(v value) { rules.Threshold = v.in(number) },
		"step":      func(v value) { rules.Step = v.in(number) },
		"period":    func(v value) { rules.Period = v.duration() },
		"auction": func(v value) {
			var known bool
			if rules.Auction, known = auctionForms[v.keyword()]; !known {
				v.failf("unknown auction %q; %s", v.text, hint(v.text, auctionForms))
			}
		},
		"max_wait": func(v value) { rules.MaxWait = v.duration() },
		"pricing": func(v value) {
			if _, isForm := auctionForms[v.keyword()]; isForm {
				v.failf("%s is a form of auction; write auction: %[1]s", v.text)
			}
			if rules.Pricing = pricings[v.keyword()]; rules.Pricing == nil {
				v.failf("unknown pricing %q; %s", v.text, hint(v.text, pricings))
			}
		},
	})
}

func decodeSite(v value) (s sim.Site) {
	v.decode(fields{
		"name":      func(v value) { s.Name = v.string() },
		"count":     func(v value) { s.Count = v.count() },
		"queue":     func(v value) { s.Queue = v.keyword() },
		"node":      func(v value) { s.Nodes = each(v, value.string) },
		"bidding":   func(v value) { s.Bidding = v.strategy(bidding) },
		"asking":    func(v value) { s.Asking = v.strategy(asking) },
		"resources": func(v value) { s.Resources = each(v, decodeResource) },
	})
	return s
}

func decodeResource(v value) (r sim.Resource) {
	v.decode(fields{
		"type":   func(v value) { r.Types = v.labels() },
		"cores":  func(v value) { r.Cores = v.quantity(number) },
		"memory": func(v value) { r.Memory = v.quantity(bytesOf) },
		"gpus":   func(v value) { r.GPUs = v.quantity(number) },
		"speed":  func(v value) { r.Speed = v.quantity(number) },
		"cost":   func(v value) { r.Cost = v.quantity(number) },
	})
	return r
}
