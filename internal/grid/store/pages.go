package store

// Jobs and tasks a page at a time, for lists of any length.

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// JobsBefore returns the newest so many jobs whose ids are below one: a user's, or everyone's if that is
// empty. With open, it leaves out those that have ended.
func (h *Hub) JobsBefore(id int64, user string, open bool, most int) ([]Tally, error) {
	which := "id < ?1 AND ?2 IN (user, '')"
	if open {
		which += " AND ended IS NULL"
	}
	tallies, err := h.tallies("first AND last", "jobs.id IN (SELECT id FROM jobs WHERE "+which+" ORDER BY id DESC LIMIT ?3)", id, user, most)
	slices.Reverse(tallies)
	return tallies, err
}

// TasksIn returns the first so many tasks of a span that are in a state, or in any if that is empty.
func (h *Hub) TasksIn(s Span, state portal.State, most int) ([]Task, error) {
	return collect(h.database, (*Task).fields, "SELECT "+taskColumns+" FROM tasks WHERE id BETWEEN ? AND ? AND ? IN (state, '') ORDER BY id LIMIT ?",
		s.First, s.Last, string(state), most)
}

// JobsAfter returns the oldest so many jobs whose ids are above one, of those submitted since a time.
func (h *Hub) JobsAfter(id int64, since market.Time, most int) ([]FullJob, error) {
	return h.fullJobs("id > ? AND submitted >= ? ORDER BY id LIMIT ?", id, since, most)
}
