package hub

// Lists that stay short however many jobs and tasks there are.

import (
	"math"
	"net/http"
	"strconv"

	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

const rowsPerPage = 25

// number reads a parameter that is a whole number and not negative.
func (c *call) number(name string, absent int64) (int64, error) {
	text := c.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "%s must be a whole number, not %q", name, text)
	}
	return int64(n), nil
}

func (h *Hub) jobPage(c *call) (page web.JobPage, err error) {
	before, err := c.number("before", math.MaxInt64)
	if err != nil {
		return page, err
	}
	user := c.login.Name
	if c.flag("all") && c.login.Role == portal.Owner {
		user = ""
	}
	tallies, err := h.store.JobsBefore(before, user, c.flag("open"), rowsPerPage+1)
	page = web.JobPage{Jobs: make([]portal.Job, min(len(tallies), rowsPerPage)), More: len(tallies) > rowsPerPage}
	for i := range page.Jobs {
		page.Jobs[i] = h.jobView(tallies[i])
	}
	return page, err
}

func (h *Hub) taskPage(c *call) (page web.TaskPage, err error) {
	j, span, err := h.find(c)
	if err != nil {
		return page, err
	}
	from, err := c.number("from", 0)
	if err != nil {
		return page, err
	}
	span.First += market.JobID(max(from-int64(numberOf(&j.Job, span.First)), 0))
	tasks, err := h.store.TasksIn(span, portal.State(c.URL.Query().Get("state")), rowsPerPage+1)
	page = web.TaskPage{Tasks: make([]portal.Task, min(len(tasks), rowsPerPage)), More: len(tasks) > rowsPerPage}
	for i := range page.Tasks {
		page.Tasks[i] = h.taskView(&j.Job, &tasks[i])
	}
	return page, err
}
