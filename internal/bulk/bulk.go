// Package bulk allocates the few slices that hold a run's millions of jobs.
package bulk

import "unsafe"

// worthAdvising is two huge pages: anything smaller may not cover a whole one.
const worthAdvising = 4 << 20

// Make is make([]T, length, capacity), backed by huge pages where the system gives them on request.
// Go does not ask, and faulting in small ones takes a fifth of a large run.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(s[0])); size >= worthAdvising {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}
