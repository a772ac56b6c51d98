package scenario

import (
	"cmp"
	"maps"
	"strings"
	"time"
	"unicode"

	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

func (f *File) decodeWorkload(v value) (w workload.Workload) {
	funds := func() *workload.Funds {
		w.Funds = cmp.Or(w.Funds, &workload.Funds{})
		return w.Funds
	}
	known := fields{
		"start": func(v value) { w.Start = v.duration() },
		"retries": func(v value) {
			if w.Retries = new(0); v.string() != "0" {
				*w.Retries = v.count()
			}
		},
		"bidding":   func(v value) { w.Bidding = v.strategy(bidding) },
		"funds":     func(v value) { funds().Initial = v.in(units.Number) },
		"allowance": func(v value) { funds().Allowance, funds().Period = decodeAllowance(v) },
		"name":      func(v value) { w.Name = v.string() },
		"at":        func(v value) { w.At = each(v, value.string) },
		"trace":     func(v value) { w.Trace = f.readTrace(v) },
		"split":     func(v value) { w.Split = workload.Split(v.keyword()) },
		"window":    func(v value) { w.Window = decodeWindow(v) },
		"resample": func(v value) {
			if w.ResampleWeeks = true; v.keyword() != "weeks" {
				v.failf("write resample: weeks, or leave it out")
			}
		},
		"jobs":  func(v value) { w.Jobs = v.quantity(units.Number) },
		"gap":   func(v value) { w.Gap = v.quantity(units.Seconds) },
		"users": func(v value) { w.Users = v.quantity(units.Number) },
		"model": func(v value) {
			if w.Model = workload.Model(v.keyword()); w.Model == "lublin" {
				w.Model = workload.Lublin
			}
		},
		"machine_size": func(v value) { w.MachineSize = v.count() },
		"tasks": func(v value) {
			if v.kind == scalar {
				w.TaskCount = v.quantity(units.Number)
				return
			}
			w.Tasks = each(v, func(v value) (t workload.Task) {
				v.decode(taskFields(&t))
				return t
			})
		},
	}
	maps.Copy(known, taskFields(&w.Task))
	v.decode(known)
	return w
}

func taskFields(t *workload.Task) fields {
	into := func(q *workload.Quantity, read unit) func(value) {
		return func(v value) { *q = v.quantity(read) }
	}
	return fields{
		"runtime":  into(&t.Runtime, units.Seconds),
		"estimate": into(&t.Estimate, units.Seconds),
		"cores":    into(&t.Cores, units.Number),
		"memory":   into(&t.Memory, units.Bytes),
		"gpus":     into(&t.GPUs, units.Number),
		"input":    into(&t.Input, units.Bytes),
		"output":   into(&t.Output, units.Bytes),
		"value":    into(&t.Value, units.Number),
		"budget":   into(&t.Budget, units.Number),
		"deadline": into(&t.Deadline, units.Seconds),
		"slack":    into(&t.Slack, units.Number),
		"type":     func(v value) { t.Types = v.labels() },
		"patience": func(v value) {
			if v.keyword() != "never" {
				t.Patience = v.quantity(units.Seconds)
			}
		},
	}
}

func decodeWindow(v value) *workload.Window {
	ends := each(v, value.duration)
	if len(ends) != 2 {
		v.failf("write its start and end, such as [30d, 60d]")
		return nil
	}
	return &workload.Window{From: ends[0], To: ends[1]}
}

// decodeAllowance reads an amount and a period, as in 100/day or 50/12h.
func decodeAllowance(v value) (credits float64, period time.Duration) {
	amount, per, _ := strings.Cut(v.keyword(), "/")
	if per = strings.TrimSpace(per); strings.IndexFunc(per, unicode.IsLetter) == 0 {
		per = "1" + per
	}
	credits, amountErr := units.Number(strings.TrimSpace(amount))
	length, periodErr := units.Seconds(per)
	if amountErr != nil || periodErr != nil {
		v.failf("write credits and a period, such as 100/day or 50/12h")
	}
	return credits, market.Seconds(length)
}
