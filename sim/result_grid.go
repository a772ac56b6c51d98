package sim

import "github.com/gridmarket-go/gridmarket/network"

// SiteResult is a site as it was drawn for a run.
type SiteResult struct {
	Name string
	// Node is its place in the network, if there is one.
	Node string
	// Its Cores have the grid-wide numbers from FirstCore on.
	FirstCore, Cores int
}

// Sites returns the sites, in the order of the summary's.
func (r *Result) Sites() []SiteResult {
	sites := make([]SiteResult, len(r.instance.sites))
	for i, s := range r.instance.sites {
		sites[i] = SiteResult{Name: s.name, Node: s.node}
	}
	for i := range r.instance.machines {
		m := &r.instance.machines[i]
		s := &sites[m.site]
		if s.Cores == 0 {
			s.FirstCore = m.firstCore
		}
		s.Cores += m.Cores
	}
	return sites
}

// Links returns what each link carried in the whole run, warm-up included. Without a network there are none.
func (r *Result) Links() []network.Load { return r.links }

func (r *run) measureLinks() []network.Load {
	if r.transfers.network == nil {
		return nil
	}
	return r.transfers.network.Loads()
}
