// Package spare keeps structs for reuse. A simulation makes millions that live for microseconds,
// and reusing them keeps its work within the processor's cache.
package spare

// limit keeps a burst from pinning its memory for good.
const limit = 4096

// Stack holds structs that are no longer in use. The zero value is empty. Unlike sync.Pool it takes
// no lock, so it belongs to one goroutine at a time.
type Stack[T any] struct{ free []*T }

// Get returns a struct that may hold old values.
func (s *Stack[T]) Get() *T {
	last := len(s.free) - 1
	if last < 0 {
		return new(T)
	}
	x := s.free[last]
	s.free = s.free[:last]
	return x
}

// Put takes a struct that nothing refers to any more.
func (s *Stack[T]) Put(x *T) {
	if len(s.free) < limit {
		s.free = append(s.free, x)
	}
}
