// Package report writes results for people and for their tools.
package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// jobColumns begin with Batsim's, so that its tools can read the file.
const jobColumns = "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time,success,final_state," +
	"starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,allocated_resources,consumed_energy,metadata," +
	"origin,site,mechanism,value,cost,price,reason\n"

// Jobs writes jobs.csv. It builds rows in place, since encoding/csv's string for each cell would
// take longer than the simulation.
func Jobs(w io.Writer, result *sim.Result) error {
	out := bufio.NewWriterSize(w, 1<<16)
	r := row(jobColumns)
	for j := range result.Jobs() {
		if _, err := out.Write(r); err != nil {
			return err
		}
		r = r[:0]
		r.job(j)
	}
	if _, err := out.Write(r); err != nil {
		return err
	}
	return out.Flush()
}

// row is a line of CSV. Each method adds a cell and the comma after it.
type row []byte

func (r *row) job(j *sim.JobResult) {
	if j.TraceID != "" {
		r.text(j.TraceID)
	} else {
		r.integer(int64(j.ID))
	}
	r.text(j.Workload)
	r.plain("delay")
	r.seconds(time.Duration(j.Submitted))
	r.integer(int64(j.Cores))
	if j.Estimate > 0 {
		r.seconds(j.Estimate)
	} else {
		r.plain("-1") // Batsim's word for no limit
	}
	r.plain(finalState(j))
	if j.Ran {
		r.execution(j)
	} else {
		r.plain(",,,,,,")
	}
	r.plain("-1")
	r.metadata(j)
	r.text(j.Origin)
	r.text(j.Site)
	r.plain(j.Mechanism.String())
	if j.Value != workload.Uncapped {
		r.millionths(int64(j.Value))
	} else {
		r.plain("")
	}
	r.millionths(int64(j.Cost))
	r.millionths(int64(j.Price))
	r.text(j.Reason)
	(*r)[len(*r)-1] = '\n'
}

// finalState gives the cells success and final_state.
func finalState(j *sim.JobResult) string {
	switch {
	case !j.Ran:
		return "0,REJECTED"
	case j.Outcome == market.Completed:
		return "1,COMPLETED_SUCCESSFULLY"
	case j.Outcome == market.Killed:
		return "0,COMPLETED_WALLTIME_REACHED"
	case j.Outcome == market.Cancelled:
		return "0,COMPLETED_KILLED"
	}
	return "0,COMPLETED_FAILED"
}

func (r *row) execution(j *sim.JobResult) {
	took, turnaround := j.Finish.Sub(j.Start), j.Finish.Sub(j.Submitted)
	r.seconds(time.Duration(j.Start))
	r.seconds(took)
	r.seconds(time.Duration(j.Finish))
	r.seconds(j.Start.Sub(j.Submitted))
	r.seconds(turnaround)
	if took < time.Microsecond {
		took = time.Second // keeps the stretch of a job of no length finite
	}
	r.millionths(int64(market.Credits(max(1, float64(turnaround)/float64(took)))))
	for i, cores := range j.Allocated {
		if i > 0 {
			*r = append(*r, ' ')
		}
		if *r = strconv.AppendInt(*r, int64(cores.First), 10); cores.Last > cores.First {
			*r = strconv.AppendInt(append(*r, '-'), int64(cores.Last), 10)
		}
	}
	r.plain("")
}

// metadata holds what only some jobs have, as words of the form key=value.
func (r *row) metadata(j *sim.JobResult) {
	start := len(*r)
	add := func(key string, millionths int64) {
		*r = append(*r, key...)
		r.millionths(millionths)
		(*r)[len(*r)-1] = ' '
	}
	if j.Step > 0 {
		add("process=", (int64(j.ID)-int64(j.Step)+1)*1e6)
		add("task=", int64(j.Step)*1e6)
	}
	if j.Deadline > 0 {
		add("deadline=", microseconds(time.Duration(j.DueBy())))
	}
	if j.Ran && j.HasData() {
		add("input_time=", microseconds(j.Fetching))
		add("output_time=", microseconds(j.Returning))
	}
	*r = (*r)[:max(start, len(*r)-1)]
	r.plain("")
}

func (r *row) plain(s string)  { *r = append(append(*r, s...), ',') }
func (r *row) integer(n int64) { *r = append(strconv.AppendInt(*r, n, 10), ',') }

func (r *row) seconds(d time.Duration) { r.millionths(microseconds(d)) }

func microseconds(d time.Duration) int64 { return int64((uint64(d) + 500) / 1000) }

// millionths writes n/1e6 exactly, without trailing zeros. n must not be negative.
func (r *row) millionths(n int64) {
	*r = strconv.AppendInt(*r, n/1e6, 10)
	if fraction := n % 1e6; fraction != 0 {
		point := len(*r)
		*r = strconv.AppendInt(*r, 1e6+fraction, 10)
		(*r)[point] = '.'
		for (*r)[len(*r)-1] == '0' {
			*r = (*r)[:len(*r)-1]
		}
	}
	r.plain("")
}

// asText keeps a user's words from being taken for a formula in a spreadsheet.
func asText(s string) string {
	if s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0 {
		return "'" + s
	}
	return s
}

func (r *row) text(s string) {
	s = asText(s)
	for i := range len(s) {
		if c := s[i]; c == ',' || c == '"' || c == ';' || c < ' ' {
			s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
			break
		}
	}
	r.plain(s)
}
