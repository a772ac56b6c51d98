package sim

import (
	"iter"
	"reflect"
	"strings"

	"github.com/gridmarket-go/gridmarket/network/overlay"
)

// Figures yields the summary's numbers under their JSON names, with nil for one that does not apply.
// The counts of jobs come as "jobs_submitted" and so on.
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
			more = value.IsNil() || figures(name+"_", value.Elem(), yield)
		}
		if !more {
			return false
		}
	}
	return true
}
