package agents

// Profiles: what searchers tell their neighbours of their resources.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// profile is a neighbour's.
type profile struct {
	of   *protocols.Agent
	hits []protocols.Hit
}

// profiled holds those who asked for the searcher's own while its adverts were still coming in, and must be told again.
type profiled struct {
	askers []protocols.Header
	// grown is when the last new resource was listed.
	grown market.Time
	due   deadline
}

// cacheProfiles asks new neighbours what they have and, if `again`, the others whose answer may be missing or
// out of date. Without failures a coordinator's resources never change.
func (s *Searcher) cacheProfiles(again bool) {
	if s.reach.Method != Neighbours {
		return
	}
	neighbours := s.member.Neighbours()
	s.profiles = slices.DeleteFunc(s.profiles, func(p profile) bool { return !slices.Contains(neighbours, p.of) })
	for _, n := range neighbours {
		known := slices.ContainsFunc(s.profiles, func(p profile) bool { return p.of == n })
		if !known {
			s.profiles = append(s.profiles, profile{of: n})
		}
		if !known || again && s.Timing.Lease > 0 {
			s.notesSent += 2
			s.send(&protocols.ProfileQuery{Header: s.open(protocols.FIPAQuery, n)})
		}
	}
}

func (s *Searcher) hearProfile(msg *protocols.Profile) {
	if i := slices.IndexFunc(s.profiles, func(p profile) bool { return p.of == msg.Sender }); i >= 0 {
		s.profiles[i].hits = msg.Hits
	}
}

func (s *Searcher) hearProfileQuery(msg *protocols.ProfileQuery) {
	if p := &s.profiled; s.now <= max(p.grown, s.born).Add(s.Timing.Timeout) {
		p.askers = append(p.askers, msg.Reply())
	}
	s.sendProfile(msg.Reply())
}

// outdateProfile lets the other adverts of this instant come in first.
func (s *Searcher) outdateProfile() {
	p := &s.profiled
	if p.grown = s.now; len(p.askers) > 0 && !p.due.pending() {
		s.schedule(&p.due, s.now, p)
	}
}

func (s *Searcher) sendProfile(to protocols.Header) {
	if len(s.listings) == 0 {
		return
	}
	p := &protocols.Profile{Header: to}
	for _, l := range s.listings {
		if !l.Closed {
			p.Hits = append(p.Hits, protocols.Hit{Coordinator: s.reach.Coordinator, Listing: l.Listing})
		}
	}
	s.send(p)
}
