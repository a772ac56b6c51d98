package scenario

import (
	"fmt"
	"math"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/guard"
	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
)

// recipe makes something from its name and one number, as in shade(0.2).
type recipe[T any] struct {
	// usage is how it is written if it takes a number. That must be between 0 and most.
	usage string
	most  float64
	// fallback is used where the number is left out. Without one the number is required.
	fallback *float64
	make     func(float64) T
}

func plain[T any](made T) recipe[T] { return recipe[T]{make: func(float64) T { return made }} }

func cook[T any](text, what string, recipes map[string]recipe[T]) (made T, err error) {
	name, arguments := splitCall(text)
	if name == "" {
		name = strings.ToLower(text)
	}
	r, known := recipes[name]
	switch {
	case !known:
		return made, fmt.Errorf("unknown %s %q; %s", what, name, hint(name, recipes))
	case r.usage == "" && arguments != nil:
		return made, fmt.Errorf("%s takes no number", name)
	case r.usage == "":
		return r.make(0), nil
	case arguments == nil && r.fallback != nil:
		return r.make(*r.fallback), nil
	case len(arguments) != 1:
		return made, fmt.Errorf("write %s", r.usage)
	}
	x, err := units.Fraction(arguments[0])
	if err != nil || x < 0 || x > r.most {
		return made, fmt.Errorf("write %s", r.usage)
	}
	return r.make(x), nil
}

const (
	shadeUsage  = "shade(S), with S from 0 to 1, such as 0.2 or 20%"
	markupUsage = "markup(S), with S of 0 or more, such as 0.2 or 20%"
)

// A truthful trader is stated as a margin of none, so that it overrides a site's strategy.
var (
	bidding = map[string]recipe[market.Strategy]{
		"truthful": plain(market.Margin(0)),
		"shade":    {usage: shadeUsage, most: 1, make: market.Margin},
		"zi-c":     plain(market.ZIC(0)),
		"zip":      plain[market.Strategy](market.ZIP),
	}
	asking = map[string]recipe[market.Strategy]{
		"truthful":    plain(market.Margin(0)),
		"markup":      {usage: markupUsage, most: math.MaxFloat32, make: market.Margin},
		"utilisation": {"utilisation(S), with S the mark-up when full", math.MaxFloat32, new(1.0), market.ByUtilisation},
		"zi-c":        {"zi-c(CEILING), in credits a core-hour", math.MaxFloat32, new(0.0), func(x float64) market.Strategy { return market.ZIC(market.Rate(x)) }},
		"zip":         plain[market.Strategy](market.ZIP),
	}
	deviations = map[string]recipe[sim.Deviation]{
		"shade":    {usage: shadeUsage, most: 1, make: func(x float64) sim.Deviation { return sim.Deviation{Bidding: market.Margin(x)} }},
		"markup":   {usage: markupUsage, most: math.MaxFloat32, make: func(x float64) sim.Deviation { return sim.Deviation{Asking: market.Margin(x)} }},
		"withhold": {usage: "withhold(S), with S from 0 to 1", most: 1, make: func(x float64) sim.Deviation { return sim.Deviation{Withheld: x} }},
		"wait-out": plain(sim.Deviation{WaitOut: true}),
	}
)

// AddStrategy lets scenarios name a strategy for one side. It reports false if the name is taken.
func AddStrategy(side market.Side, name string, s market.Strategy) bool {
	recipes := bidding
	if side == market.Seller {
		recipes = asking
	}
	if _, taken := recipes[name]; taken {
		return false
	}
	recipes[name] = plain(guard.Strategy(name, s, guard.Raise))
	return true
}

func (v value) strategy(recipes map[string]recipe[market.Strategy]) market.Strategy {
	strategy, err := cook(v.string(), "strategy", recipes)
	v.check(err)
	return strategy
}

// ParseDeviation reads a deviation such as shade(0.2).
func ParseDeviation(text string) (sim.Deviation, error) {
	d, err := cook(strings.TrimSpace(text), "deviation", deviations)
	d.Name = text
	return d, err
}
