package scenario

// The keys of a scenario file.

import (
	"strconv"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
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
		"network": func(v value) { s.Network = decodeNetwork(v) },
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

func decodeMarket(v value, rules *agents.Rules) {
	v.decode(fields{
		"threshold": func(v value) { rules.Threshold = v.in(number) },
		"max_wait":  func(v value) { rules.MaxWait = v.duration() },
		"pricing": func(v value) {
			if rules.Pricing = pricings[v.keyword()]; rules.Pricing == nil {
				v.failf("unknown pricing %q; %s", v.text, hint(v.text, pricings))
			}
		},
	})
}

func decodeNetwork(v value) *sim.Network {
	n := &sim.Network{MessageSize: sim.DefaultMessageSize}
	v.decode(fields{
		"star":         func(v value) { n.Star = new(decodeLink(v, false)) },
		"links":        func(v value) { n.Topology.Links = each(v, func(v value) network.Link { return decodeLink(v, true) }) },
		"message_size": func(v value) { n.MessageSize = v.in(bytesOf) },
	})
	if (n.Star == nil) == (n.Topology.Links == nil) {
		v.failf("give either star or links")
	}
	return n
}

func decodeLink(v value, hasEnds bool) (l network.Link) {
	known := fields{
		"bandwidth": func(v value) { l.Bandwidth = v.in(bytesPerSecond) },
		"latency":   func(v value) { l.Latency = v.duration() },
	}
	required := []string{"bandwidth", "latency"}
	if hasEnds {
		known["from"], known["to"] = func(v value) { l.From = v.string() }, func(v value) { l.To = v.string() }
		required = append(required, "from", "to")
	}
	v.decode(known)
	v.require(required...)
	return l
}

func decodeSite(v value) (s sim.Site) {
	v.decode(fields{
		"name":      func(v value) { s.Name = v.string() },
		"count":     func(v value) { s.Count = v.count() },
		"queue":     func(v value) { s.Queue = v.keyword() },
		"node":      func(v value) { s.Node = v.string() },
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

func (f *File) decodeWorkload(v value) (w workload.Workload) {
	v.decode(fields{
		"name":     func(v value) { w.Name = v.string() },
		"at":       func(v value) { w.At = each(v, value.string) },
		"trace":    func(v value) { w.Trace = f.readTrace(v) },
		"split":    func(v value) { w.Split = workload.Split(v.keyword()) },
		"window":   func(v value) { w.Window = decodeWindow(v) },
		"jobs":     func(v value) { w.Jobs = v.quantity(number) },
		"gap":      func(v value) { w.Gap = v.quantity(seconds) },
		"runtime":  func(v value) { w.Runtime = v.quantity(seconds) },
		"estimate": func(v value) { w.Estimate = v.quantity(seconds) },
		"cores":    func(v value) { w.Cores = v.quantity(number) },
		"type":     func(v value) { w.Types = v.labels() },
		"value":    func(v value) { w.Value = v.quantity(number) },
		"budget":   func(v value) { w.Budget = v.quantity(number) },
		"patience": func(v value) {
			if v.keyword() != "never" {
				w.Patience = v.quantity(seconds)
			}
		},
	})
	return w
}

func decodeWindow(v value) *workload.Window {
	ends := each(v, value.duration)
	if len(ends) != 2 {
		v.failf("write its start and end, such as [30d, 60d]")
		return nil
	}
	return &workload.Window{From: ends[0], To: ends[1]}
}
