package sim

import (
	"iter"
	"reflect"
	"strings"

	"github.com/gridmarket-go/gridmarket/network/overlay"
)

// Figures yields the summary's numbers under their JSON names, with nil for one that does not apply.
// The counts of jobs come as "jobs_submitted" and so on. Every summary yields the same names.
func (s *Summary) Figures() iter.Seq2[string, *float64] {
	return func(yield func(string, *float64) bool) { figures("", reflect.ValueOf(*s), yield) }
}

func figures(prefix string, v reflect.Value, yield func(string, *float64) bool) bool {
	for field, value := range v.Fields() {
		name, more := prefix+strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"), true
		switch x := value.Interface().(type) {
		case int, int64:
			more = yield(name, new(float64(value.Int())))
		case float64:
			more = yield(name, &x)
		case *float64:
			more = yield(name, x)
		case JobCounts:
			more = figures(name+"_", value, yield)
		case overlay.Shape:
			more = figures(prefix, value, yield)
		case *Processes, *Overlay:
			if value.IsNil() {
				more = figures(name+"_", reflect.Zero(field.Type.Elem()), func(name string, _ *float64) bool { return yield(name, nil) })
			} else {
				more = figures(name+"_", value.Elem(), yield)
			}
		}
		if !more {
			return false
		}
	}
	return true
}
