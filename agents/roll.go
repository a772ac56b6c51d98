package agents

import "slices"

// roll lists things that end without being taken off it, such as the requests of a session.
type roll[T any] struct {
	entries []T
	// swept is how many were left by the last full pass.
	swept int
}

func (r *roll[T]) add(entry T) { r.entries = append(r.entries, entry) }

// prune leaves no entry if all have ended, and otherwise may leave some that have. It is called at every
// upkeep, so it must not read a long backlog each time.
func (r *roll[T]) prune(ended func(T) bool) {
	for len(r.entries) > 0 && ended(r.entries[0]) {
		r.entries = r.entries[1:]
	}
	if len(r.entries) > 2*r.swept {
		r.entries = slices.DeleteFunc(r.entries, ended)
		r.swept = len(r.entries)
	}
}
