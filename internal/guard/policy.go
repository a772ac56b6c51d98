package guard

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/protocols"
)

// Policy guards each function of a policy. The name may be empty. The result is for one goroutine at a time.
func Policy(name string, p agents.Policy, report Report) agents.Policy {
	owner := "the policy"
	if name != "" {
		owner = "policy " + name
	}
	partOf := func(field string, function any) part {
		return part{"the " + field + " of " + owner + " (" + nameOf(function) + ")", report}
	}
	if p.Route != nil {
		p.Route = partOf("Route", p.Route).route(p.Route)
	}
	if p.Order != nil {
		p.Order = partOf("Order", p.Order).order(p.Order)
	}
	if p.Negotiation != nil {
		p.Negotiation = partOf("Negotiation", p.Negotiation).negotiation(p.Negotiation)
	}
	if p.Selection != nil {
		p.Selection = partOf("Selection", p.Selection).selection(p.Selection)
	}
	return p
}

// mostRejections is far more than a route needs to try everyone, and ends one that never gives up.
const mostRejections = 1_000_000

func (p part) route(route agents.Route) agents.Route {
	return func(job *market.Job, c agents.Contacts, rejections int) (fallback *protocols.Agent) {
		defer p.contain()
		fallback = agents.ToHome(job, c, rejections)
		switch to := route(job, c, rejections); {
		case to == nil && rejections == 0:
			p.nonsense("gave job %d up before asking anyone", job.ID)
		case to != nil && rejections >= mostRejections:
			p.nonsense("did not give job %d up after %d rejections", job.ID, rejections)
		case to != nil && to != c.Home && to != c.Coordinator && !slices.Contains(c.Coordinators, to):
			p.nonsense("sent job %d to an agent that is not among its contacts", job.ID)
		default:
			return to
		}
		return fallback
	}
}

func (p part) order(order market.Order) market.Order {
	return func(job *market.Job, bid market.Rate) float64 {
		defer p.contain()
		key := order(job, bid)
		if math.IsNaN(key) {
			p.nonsense("ranked job %d as NaN", job.ID)
		}
		return key
	}
}

func (p part) negotiation(negotiate agents.Negotiation) agents.Negotiation {
	var first market.Mechanism
	return func(c agents.Conditions) (mechanism market.Mechanism) {
		defer p.contain()
		mechanism = cmp.Or(first, market.ByDispatch)
		switch m := negotiate(c); {
		case m < market.ByTender || m > market.ByQueue:
			p.nonsense("chose %d, which is no mechanism", m)
		case first != 0 && (m == market.ByQueue) != (first == market.ByQueue):
			p.nonsense("chose both %v and %v; one that chooses queues must always do so", first, m)
		default:
			first, mechanism = cmp.Or(first, m), m
		}
		return mechanism
	}
}

func (p part) selection(selection agents.Selection) agents.Selection {
	return func(random *rand.Rand) agents.Selector {
		var pick agents.Selector
		func() {
			defer p.contain()
			if pick = selection(random); pick == nil {
				p.nonsense("made no Selector")
			}
		}()
		return func(candidates []agents.Candidate) int {
			if pick == nil {
				return 0
			}
			defer p.contain()
			i := pick(candidates)
			if i < 0 || i >= len(candidates) {
				p.nonsense("picked candidate %d of %d", i, len(candidates))
			}
			return i
		}
	}
}
