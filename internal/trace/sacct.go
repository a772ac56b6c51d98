package trace

import (
	"errors"
	"io"
	"slices"
	"strings"
)

const sacctCommand = "sacct --allusers --allocations --parsable2 --starttime 2024-01-01 " +
	"--format JobID,User,Partition,Submit,Eligible,Start,End,Elapsed,Timelimit,ReqCPUS,NCPUS,NNodes,ReqMem,ReqTRES,State"

// sacctFields are the commoner of sacct's columns, by which its header is known.
var sacctFields = strings.Fields(`account alloccpus allocnodes alloctres cluster elapsed elapsedraw eligible end exitcode jobid jobidraw
	jobname maxrss ncpus nnodes nodelist ntasks partition qos reqcpus reqmem reqtres start state submit timelimit timelimitraw user`)

var sacctNames = vocabulary{
	roleID:        {"jobid", "jobidraw"},
	roleSubmit:    {"submit", "eligible"},
	roleStart:     {"start"},
	roleEnd:       {"end"},
	roleRuntime:   {"elapsed", "elapsedraw"},
	roleEstimate:  {"timelimit", "timelimitraw"},
	roleCores:     {"reqcpus", "ncpus", "alloccpus"},
	roleMemory:    {"reqmem"},
	roleUser:      {"user", "uid"},
	rolePartition: {"partition"},
}

// isSacct leaves to CSV a header that says something under a name which sacct does not have, unless
// it is plainly Slurm's and has all that a job needs.
func isSacct(o *opening) bool {
	h := o.header
	if h == nil {
		return false
	}
	slurm, plain := h.columns(&sacctNames), h.columns(&csvNames)
	plainly := slurm[roleID] != nil && (h.separator == "|" || h.find(nil, "jobidraw", "reqtres", "alloctres", "reqgres", "nnodes") != nil)
	if plainly && slurm.missing() == nil {
		return true
	}
	for r := range roles {
		if slurm[r] == nil && plain[r] != nil {
			return false
		}
	}
	return plainly || h.separator == "|" || slices.ContainsFunc(slurm[roleID], func(c column) bool { return len(h.words[c.index]) == 1 })
}

type sacctReader struct {
	*table
	eligible, state, nodes, tres, gres, allocatedGRES []column
	// freeText are the columns that may hold the separator or a line break, the likeliest first.
	freeText []column
	// doubtful are the lines whose surplus separators could belong to more than one of those.
	doubtful []int
}

func readSacct(b *builder, o *opening, text io.Reader) error {
	h := o.header
	s := &sacctReader{
		table: newTable(b, h, h.columns(&sacctNames)), eligible: h.find(nil, "eligible"), state: h.find(nil, "state"),
		nodes: h.find(nil, "nnodes", "allocnodes", "reqnodes"), tres: h.find(nil, "reqtres", "alloctres"),
		gres: h.find(nil, "reqgres"), allocatedGRES: h.find(nil, "allocgres"),
		freeText: h.find(nil, "jobname", "submitline", "constraints", "comment", "admincomment", "systemcomment", "extra", "workdir", "stdout", "stderr", "nodelist"),
	}
	for _, r := range []role{roleRuntime, roleEstimate} {
		for i, c := range s.roles[r] {
			s.roles[r][i].unit = max(c.unit, map[string]float64{"elapsed": 1, "elapsedraw": 1, "timelimitraw": 60}[h.key(c.index)])
		}
	}
	absent := slices.DeleteFunc(s.roles.missing(), func(r role) bool { return r == roleCores && s.tres != nil })
	if len(absent) > 0 {
		return b.errorf("the header has no column for %s; export the log with: %s", describe(absent, map[role]string{
			roleSubmit: "the submit time (Submit)", roleRuntime: "the run time (Elapsed, or Start and End)", roleCores: "the CPUs (NCPUS)",
		}), sacctCommand)
	}
	if err := s.readRows(s, text); err != nil {
		return err
	}
	if b.read > 0 && b.Skipped[jobStep] == b.read {
		b.line = h.headerLine + 1
		return b.errorf("every id has a point in it, as a job step's has, so there are no jobs; export them with: %s", sacctCommand)
	}
	s.noteDoubts()
	return nil
}

const jobStep = "job step"

func (s *sacctReader) job() row {
	r := s.names()
	if strings.Contains(r.id, ".") {
		return row{id: r.id, skip: jobStep}
	}
	r.submit = s.value(s.roles[roleSubmit], s.submitTime)
	if eligible := s.value(s.eligible, s.moment); eligible > r.submit {
		r.submit = eligible
		r.notes = append(r.notes, "Eligible is later than Submit, and serves as the submit time")
	}
	// Elapsed is the better of the two: it leaves out suspension, and changes of the clock.
	fromDates := s.startToEnd()
	if r.runtime = s.value(s.roles[roleRuntime], s.slurmDuration); r.runtime < 0 {
		r.runtime = fromDates
	}
	r.estimate = s.value(s.roles[roleEstimate], s.slurmDuration)
	s.readResources(&r)
	if strings.EqualFold(s.text(s.state), "running") {
		r.notes = append(r.notes, "the state is RUNNING, so the run time is only that until the export")
	}
	if strings.Contains(r.id, "[") {
		r.notes = append(r.notes, "the id is a range of array tasks, which is replayed as one job")
	}
	return r
}

func (s *sacctReader) slurmDuration(text string, unit float64) (float64, error) {
	if seconds, ok := clock(text); ok {
		return seconds, nil
	}
	if x, ok := plainNumber(text); ok && x > 0 && unit == 0 {
		return 0, errors.New("could be minutes or seconds; write HH:MM:SS, or name the column TimelimitRaw for minutes or timelimit_s for seconds")
	}
	return s.duration(text, unit)
}
