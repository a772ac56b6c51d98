package hub

// Lists of jobs and of tasks.

import (
	"bufio"
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// recent is how long a job that has ended is listed by default.
const recent = 24 * time.Hour

func (h *Hub) selection(c *call) store.Selection {
	switch {
	case !c.flag("all"):
		return store.Selection{User: c.login.Name, Since: h.clock.Now().Add(-recent)}
	case c.login.Role == portal.Owner:
		return store.Selection{}
	}
	return store.Selection{User: c.login.Name}
}

func (h *Hub) listJobs(c *call) ([]portal.Job, error) {
	last, err := c.number("last", 0)
	if err != nil {
		return nil, err
	}
	tallies, err := h.store.Tallies(h.selection(c), cmp.Or(last, -1))
	jobs := make([]portal.Job, len(tallies))
	for i := range tallies {
		jobs[i] = h.jobView(tallies[i])
	}
	return jobs, err
}

func (h *Hub) listTasks(c *call) error {
	jobs, err := h.store.Jobs(h.selection(c))
	if err != nil {
		return err
	}
	return h.sendTasks(c, jobs, store.Span{Last: 1 << 62})
}

func (h *Hub) listTasksOfJob(c *call) error {
	j, span, err := h.find(c)
	if err != nil {
		return err
	}
	return h.sendTasks(c, []store.Job{j.Job}, span)
}

// sendTasks writes a JSON list of the jobs' tasks within a span, a page at a time.
func (h *Hub) sendTasks(c *call, jobs []store.Job, within store.Span) error {
	setType(c.response, "application/json")
	out := bufio.NewWriterSize(c.response, 64<<10)
	defer out.Flush()
	separator := "[\n"
	var page []store.Task
	for i := range jobs {
		j := &jobs[i]
		for id := max(j.First, within.First); id <= min(j.Last, within.Last); id++ {
			// Neighbouring jobs share a page.
			for len(page) > 0 && page[0].ID < id {
				page = page[1:]
			}
			if len(page) == 0 {
				var err error
				if page, err = h.store.Tasks(store.Span{First: id, Last: min(within.Last, endOfRun(jobs[i:]))}, tasksPerPage); err != nil || c.Context().Err() != nil {
					panic(http.ErrAbortHandler) // half a list must not look whole
				}
			}
			if len(page) > 0 && page[0].ID == id { // or it has just been removed
				text, _ := json.Marshal(h.taskView(j, &page[0])) // its figures are all finite
				_, _ = out.WriteString(separator)
				_, _ = out.Write(text)
				separator = ",\n"
			}
		}
	}
	_, _ = out.WriteString(strings.TrimPrefix(separator, ",") + "]\n")
	return nil
}

// endOfRun returns the last task of the first few jobs, for as long as their tasks follow each other.
func endOfRun(jobs []store.Job) market.JobID {
	last := jobs[0].Last
	for i := 1; i < min(len(jobs), tasksPerPage) && jobs[i].First == last+1; i++ {
		last = jobs[i].Last
	}
	return last
}

const tasksPerPage = 2048

// rowsPerPage keeps the web page's lists short, however many jobs and tasks there are.
const rowsPerPage = 25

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
	tasks, err := h.store.TasksIn(fromNumber(&j.Job, span, from), portal.State(c.URL.Query().Get("state")), rowsPerPage+1)
	page = web.TaskPage{Tasks: make([]portal.Task, min(len(tasks), rowsPerPage)), More: len(tasks) > rowsPerPage}
	for i := range page.Tasks {
		page.Tasks[i] = h.taskView(&j.Job, &tasks[i])
	}
	return page, err
}
