package pqueue

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

type number struct {
	Place
	value int
}

func (n *number) Before(m *number) bool { return n.value < m.value }

func TestFirstIsTheLeastQueued(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q Queue[*number]
		numbers, queued := make([]number, 40), make([]bool, 40)
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(numbers)-1), 200, 200).Draw(t, "toggles") {
			if numbers[i].value, queued[i] = i, !queued[i]; queued[i] {
				q.Push(&numbers[i])
			} else {
				q.Remove(&numbers[i])
			}
		}
		for least := slices.Index(queued, true); least >= 0; least = slices.Index(queued, true) {
			if first := q.First(); first.value != least {
				t.Fatalf("got %d before %d", first.value, least)
			}
			q.Remove(q.First())
			queued[least] = false
		}
		if q.Len() != 0 {
			t.Fatalf("%d are left", q.Len())
		}
	})
}
