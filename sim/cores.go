package sim

import "slices"

// span is the cores of one resource from `from` up to but not including `to`.
type span struct{ from, to int32 }

// coreSet is a resource's free cores, as spans in order that do not touch.
type coreSet []span

// take removes the n lowest cores and appends them to taken. It reports false if there are too few.
func (s *coreSet) take(taken []span, n int32) ([]span, bool) {
	used := 0
	for n > 0 && used < len(*s) {
		first := &(*s)[used]
		size := min(n, first.to-first.from)
		taken = append(taken, span{first.from, first.from + size})
		if n, first.from = n-size, first.from+size; first.from == first.to {
			used++
		}
	}
	*s = slices.Delete(*s, 0, used)
	return taken, n == 0
}

func (s *coreSet) give(back span) {
	free := *s
	i, _ := slices.BinarySearchFunc(free, back, func(a, b span) int { return int(a.from - b.from) })
	joinsPrevious, joinsNext := i > 0 && free[i-1].to == back.from, i < len(free) && free[i].from == back.to
	switch {
	case joinsPrevious && joinsNext:
		free[i-1].to = free[i].to
		*s = slices.Delete(free, i, i+1)
	case joinsPrevious:
		free[i-1].to = back.to
	case joinsNext:
		free[i].from = back.from
	default:
		*s = slices.Insert(free, i, back)
	}
}
