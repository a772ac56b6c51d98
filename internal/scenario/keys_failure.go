package scenario

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/sim"
)

func decodeFailure(v value) (f sim.Failure) {
	become := func(v value) {
		if f.Kind != "" {
			v.failf("one failure cannot be both %s and %s; list them separately", f.Kind, v.key)
		}
		f.Kind = sim.FailureKind(v.key)
	}
	where := func(v value) {
		if f.Where = each(v, value.string); slices.Equal(f.Where, []string{"all"}) {
			f.Where = nil
		}
	}
	known := fields{
		"at":    func(v value) { f.At = v.duration() },
		"for":   func(v value) { f.For = v.quantity(units.Seconds) },
		"mtbf":  func(v value) { f.MTBF = v.duration() },
		"until": func(v value) { f.Until = v.duration() },
		string(sim.BadMessages): func(v value) {
			become(v)
			v.decode(fields{
				"loss":   func(v value) { f.Loss = v.in(units.Fraction) },
				"repeat": func(v value) { f.Repeat = v.in(units.Fraction) },
				"delay":  func(v value) { f.Delay = v.quantity(units.Seconds) },
				"sites":  where,
			})
		},
	}
	for _, kind := range []sim.FailureKind{sim.Crash, sim.Departure, sim.CoordinatorCrash, sim.LinkDown, sim.Partition} {
		known[string(kind)] = func(v value) {
			become(v)
			where(v)
		}
	}
	v.decode(known)
	return f
}
