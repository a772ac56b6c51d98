package trace

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// csvNames include those of Batsim's jobs.csv, and so of ours.
var csvNames = vocabulary{
	roleID:       {"jobid", "id", "jobnumber", "job"},
	roleSubmit:   {"submit", "submittime", "submissiontime", "submitted", "submittedat", "submitdate", "submission", "subtime", "timesubmit", "arrival", "arrivaltime", "queued", "queuedat"},
	roleStart:    {"start", "starttime", "startingtime", "started", "startedat", "startdate", "timestart", "begin"},
	roleEnd:      {"end", "endtime", "finish", "finishtime", "finished", "finishedat", "ended", "endedat", "enddate", "timeend", "completiontime"},
	roleRuntime:  {"runtime", "executiontime", "exectime", "duration", "elapsed", "elapsedtime", "actualruntime"},
	roleEstimate: {"estimate", "requestedtime", "timelimit", "walltime", "limit", "reqtime", "estimatedruntime", "runtimeestimate", "requestedwalltime", "reqwalltime", "wallclockreq"},
	roleDeadline: {"deadline", "due"},
	roleCores: {
		"cores", "requestednumberofresources", "requestednumberofprocessors", "requestedcores", "requestedcpus", "requestedprocessors",
		"reqcores", "reqcpus", "reqprocs", "cpusreq", "processorsreq", "cpus", "processors", "procs", "ncores", "ncpus", "nprocs",
		"numcores", "numcpus", "numprocs", "numprocessors", "corecount", "cpucount", "res", "width", "alloccpus", "allocatedprocessors", "cpu",
	},
	roleMemory:    {"memory", "mem", "requestedmemory", "reqmem", "memreq", "ram"},
	roleGPUs:      {"gpus", "gpu", "requestedgpus", "reqgpus", "gpusreq", "ngpus", "numgpus", "gpunum", "gpucount"},
	roleType:      {"type", "resourcetype"},
	roleUser:      {"user", "username", "userid", "uid", "owner"},
	rolePartition: {"partition", "queue", "queuename"},
	roleBudget:    {"budget"},
	roleBid:       {"bid"},
	roleWaited:    {"observedwait"},
}

func isCSV(o *opening) bool { return o.header != nil }

type csvReader struct {
	*table
	// width is the number of cells in the first row, which may have empty ones that the header lacks.
	width int
}

func readCSV(b *builder, o *opening, text io.Reader) error {
	c := &csvReader{table: newTable(b, o.header, o.header.columns(&csvNames))}
	if err := c.checkHeader(); err != nil {
		return err
	}
	return c.readRows(c, text)
}

func (c *csvReader) checkHeader() error {
	if absent := c.roles.missing(); absent != nil {
		return c.errorf("the header has no column for %s", describe(absent, map[role]string{
			roleSubmit: `the submit time (name it "submit")`, roleCores: `the number of cores (name it "cores")`,
			roleRuntime: `the run time (name it "runtime", or give "start" and "end")`,
		}))
	}
	for _, columns := range c.roles {
		if len(columns) > 1 && c.key(columns[0].index) == c.key(columns[1].index) {
			return c.errorf("two columns are named %q; remove or rename one", c.titles[columns[0].index])
		}
	}
	var unread []string
	for i, title := range c.titles {
		if title != "" && len(unread) <= 8 && !c.roles.include(i) {
			unread = append(unread, title)
		}
	}
	// A few may be misspelt. Many are another program's own.
	if len(unread) > 0 && len(unread) <= 8 {
		c.Notes = append(c.Notes, fmt.Sprintf("These columns are not read: %s.", strings.Join(unread, ", ")))
	}
	return nil
}

func (c *csvReader) fit(cells []string, _ *lines) ([]string, error) {
	if c.width == 0 {
		c.width = len(cells)
	}
	filled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	switch n := len(c.titles); {
	case len(cells) < n && slices.ContainsFunc(c.titles[len(cells):], filled):
		return nil, c.wrongWidth(cells, "give every row all its cells, even empty ones")
	case len(cells) > n && (len(cells) != c.width || slices.ContainsFunc(cells[n:], filled)):
		return nil, c.wrongWidth(cells, fmt.Sprintf("put quotes round a value that contains %q", c.separator))
	}
	return cells, nil
}

func (c *csvReader) job() row {
	r := c.names()
	r.submit = c.value(c.roles[roleSubmit], c.submitTime)
	if r.runtime = c.value(c.roles[roleRuntime], c.duration); r.runtime < 0 {
		r.runtime = c.startToEnd()
	}
	if r.openEnded = strings.EqualFold(c.text(c.roles[roleEstimate]), "open"); !r.openEnded {
		r.estimate = c.value(c.roles[roleEstimate], c.duration)
	}
	r.budget, r.bid = c.value(c.roles[roleBudget], c.count), c.value(c.roles[roleBid], c.count)
	if waited := c.value(c.roles[roleWaited], c.duration); waited >= 0 {
		r.waited = new(span(waited))
	}
	r.cores, r.gpus = c.value(c.roles[roleCores], c.count), c.value(c.roles[roleGPUs], c.count)
	r.memory = c.value(c.roles[roleMemory], c.size)
	c.readDeadline(&r)
	return r
}

// readDeadline takes a date as the time to finish by, and anything else as counted from submission.
func (c *csvReader) readDeadline(r *row) {
	columns := c.roles[roleDeadline]
	switch r.deadline = c.value(columns, c.moment); {
	case r.deadline <= 0 || r.submit < 0:
	case r.deadline >= firstEpoch && r.submit < firstEpoch:
		c.reject(columns[0], errors.New("is a date, but the submit time is not; write both as dates"))
	case r.deadline >= firstEpoch:
		if r.deadline = between(r.submit, r.deadline); r.deadline <= 0 {
			c.reject(columns[0], errors.New("is not after the submit time"))
		}
	case r.submit < firstEpoch:
		r.notes = append(r.notes, "the deadline is counted from the job's submission, not from the start of the trace")
	}
}
