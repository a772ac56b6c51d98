package scenario

// The keys of a scenario file.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network/overlay"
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
		"load":    func(v value) { s.Load = v.positive(units.Number) },
		"network": func(v value) { s.Network = f.decodeNetwork(v) },
		"market":  func(v value) { decodeMarket(v, s) },
		"search":  func(v value) { decodeSearch(v, s) },
		"coordinators": func(v value) {
			v.decode(fields{
				"count":      func(v value) { s.Coordinators = v.countOr("each", sim.OnePerSite) },
				"processing": func(v value) { s.Processing = v.duration() },
			})
		},
		"balancing": func(v value) {
			b := &s.Rules.Balancing
			v.decode(fields{
				"threshold": func(v value) { b.Threshold = v.in(units.Fraction) },
				"period":    func(v value) { b.Period = v.duration() },
				"peers":     func(v value) { b.Peers = v.countOr("all", agents.EveryPeer) },
			})
		},
		"observed_policy": func(v value) { s.ObservedPolicy = v.keyword() },
		"failures":        func(v value) { s.Failures = each(v, decodeFailure) },
		"sites":           func(v value) { s.Sites = each(v, decodeSite) },
		"workloads":       func(v value) { s.Workloads = each(v, f.decodeWorkload) },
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

var discoveries = map[string]agents.DiscoveryMethod{"directory": agents.Directory, "neighbours": agents.Neighbours, "flooding": agents.Flooding}

func decodeSearch(v value, s *sim.Scenario) {
	d := &s.Discovery
	v.decode(fields{
		"limit":     func(v value) { s.Rules.SearchLimit = v.countOr("all", agents.EverySeller) },
		"attempts":  func(v value) { s.Rules.Attempts = v.count() },
		"discovery": func(v value) { d.Method = oneOf(v, discoveries) },
		"overlay":   func(v value) { d.Overlay = oneOf(v, overlay.Protocols) },
		"degree":    func(v value) { d.Degree = v.count() },
		"hops":      func(v value) { d.Hops = v.count() },
		"wait":      func(v value) { d.Wait = v.duration() },
	})
	if v.child("overlay") != nil && v.child("discovery") == nil {
		d.Method = agents.Flooding
	}
}

var pricings = map[string]market.Pricing{"first-price": market.FirstPrice, "second-price": market.SecondPrice}

var auctionForms = map[string]agents.AuctionForm{"sealed": agents.Sealed, "english": agents.English, "dutch": agents.Dutch}

func decodeMarket(v value, s *sim.Scenario) {
	rules := &s.Rules
	v.decode(fields{
		"lease":      func(v value) { s.Lease = v.duration() },
		"threshold":  func(v value) { rules.Threshold = v.in(units.Number) },
		"step":       func(v value) { rules.Step = v.in(units.Number) },
		"period":     func(v value) { rules.Period = v.duration() },
		"auction":    func(v value) { rules.Auction = oneOf(v, auctionForms) },
		"max_wait":   func(v value) { rules.MaxWait = v.duration() },
		"fair_turns": func(v value) { rules.FairTurns = v.duration() },
		"pricing": func(v value) {
			if _, isForm := auctionForms[v.keyword()]; isForm {
				v.failf("%s is a form of auction; write auction: %[1]s", v.text)
			}
			rules.Pricing = oneOf(v, pricings)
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
		"guests":    func(v value) { s.Guests = v.count() },
		"resources": func(v value) { s.Resources = each(v, decodeResource) },
	})
	return s
}

func decodeResource(v value) (r sim.Resource) {
	v.decode(fields{
		"type":   func(v value) { r.Types = v.labels() },
		"cores":  func(v value) { r.Cores = v.quantity(units.Number) },
		"memory": func(v value) { r.Memory = v.quantity(units.Bytes) },
		"gpus":   func(v value) { r.GPUs = v.quantity(units.Number) },
		"speed":  func(v value) { r.Speed = v.quantity(units.Number) },
		"cost":   func(v value) { r.Cost = v.quantity(units.Number) },
	})
	return r
}
