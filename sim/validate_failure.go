package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

func (v *validator) federation(s *Scenario, l *layout) {
	d := &s.Discovery
	v.require(s.Coordinators >= OnePerSite && s.Coordinators <= len(l.sites), "coordinators.count", "must be between 1 and the number of sites, %d", len(l.sites))
	v.require(d.Method == agents.Directory || s.Coordinators != 1, "search.discovery", "needs several coordinators to search among")
	v.require(d.Method == agents.Directory || d.Overlay.New != nil, "search.overlay", "is missing")
	v.require(d.Degree >= 2 && d.Degree <= 64, "search.degree", "must be between 2 and 64")
	v.require(d.Hops >= 1, "search.hops", "must be at least 1")
	v.require(d.Wait >= 0 && d.Wait <= time.Hour, "search.wait", "must be at most an hour")
	v.require(s.Lease >= time.Second && s.Lease <= workload.Horizon/100, "market.lease", "must be between a second and a year")
	for i := range s.Failures {
		v.failure(fmt.Sprintf("failures.%d", i), &s.Failures[i], s, l)
	}
}

func (v *validator) failure(key string, f *Failure, s *Scenario, l *layout) {
	where, horizon := key+"."+string(f.Kind), workload.Horizon.Seconds()
	switch f.Kind {
	case Crash, Departure, CoordinatorCrash, Partition, BadMessages:
		v.known(where, f.Where, l)
		v.require(f.Kind != Partition || len(l.numbersOf(f.Where)) < len(l.sites), where, "must leave some sites on the other side")
	case LinkDown:
		v.require(len(f.Where) == 2 && slices.ContainsFunc(l.topology(s.Network).Links, func(link network.Link) bool {
			return link.From == f.Where[0] && link.To == f.Where[1] || link.From == f.Where[1] && link.To == f.Where[0]
		}), where, "must name the two ends of a link; in a star they are a site and hub")
	default:
		v.require(false, key, "say what fails: crash, leave, coordinator, link, partition or messages")
	}
	v.require(s.Network != nil || f.Kind != Partition && f.Kind != BadMessages, where, "needs a network")
	v.require(f.Loss >= 0 && f.Loss <= 1, where+".loss", "must be between 0 and 1")
	v.require(f.Repeat >= 0 && f.Repeat <= 1, where+".repeat", "must be between 0 and 1")
	v.between(where+".delay", f.Delay, 0, horizon)
	v.between(key+".for", f.For, 0, horizon)
	v.require(f.At >= 0 && f.At <= workload.Horizon, key+".at", "must be between 0 and 100 years")
	v.require(f.MTBF == 0 || f.MTBF >= time.Second, key+".mtbf", "must be at least a second")
	v.require(f.Until == 0 || f.MTBF > 0, key+".until", "ends failures that have an mtbf; for the length of one, write for")
}
