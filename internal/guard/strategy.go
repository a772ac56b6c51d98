package guard

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/gridmarket-go/gridmarket/market"
)

// Strategy guards a strategy, which may be nil. With no name it goes by that of its function.
// A strategy that makes no trader is truthful.
func Strategy(name string, s market.Strategy, report Report) market.Strategy {
	if s == nil {
		return nil
	}
	return func(side market.Side, random *rand.Rand) market.Trader {
		p := part{"strategy " + cmp.Or(name, nameOf(s)), report}
		defer p.contain()
		made := s(side, random)
		if name == "" && reflect.ValueOf(made).Kind() == reflect.Func { // from market.Quoting, whose own name says nothing
			p.name = "strategy " + nameOf(made)
		}
		switch t := made.(type) {
		case nil:
			return nil
		case market.Learner:
			return &learner{trader{p, t}, t}
		default:
			return &trader{p, t}
		}
	}
}

type trader struct {
	part
	inner market.Trader
}

func (t *trader) Quote(limit market.Rate, busy float64) market.Rate {
	defer t.contain()
	quote := t.inner.Quote(limit, busy)
	if !(quote >= 0 && quote <= math.MaxFloat64) && limit <= math.MaxFloat64 {
		t.nonsense("quoted %v on a limit of %v; a quote must be finite and not negative", float64(quote), float64(limit))
	}
	return quote
}

type learner struct {
	trader
	pupil market.Learner
}

func (l *learner) Learn(news market.News, active bool) {
	defer l.contain()
	l.pupil.Learn(news, active)
}

// Pricing guards a rule for prices, which may be nil.
func Pricing(rule market.Pricing, report Report) market.Pricing {
	if rule == nil {
		return nil
	}
	p := part{"pricing " + nameOf(rule), report}
	return func(winner, runnerUp market.Rate) market.Rate {
		defer p.contain()
		price := rule(winner, runnerUp)
		if !(price >= 0) {
			p.nonsense("set a price of %v", float64(price))
		}
		return price
	}
}
