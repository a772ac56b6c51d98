package hub

import (
	"cmp"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/store"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// What a submission may hold, and what it means to the agents.

// DefaultBid is what a job with no value bids, in credits per core-hour.
const DefaultBid market.Rate = 10

// Limits on what is submitted. Tasks count until they end.
const (
	MostTasksOfUser = 250_000
	mostTasks       = 1_000_000
	mostRetries     = 1000
	longestPath     = 4096
	longestName     = 200
	longestSeconds  = 366 * 24 * 3600
)

// complete checks a submission and fills in its defaults. It returns the number of tasks.
func complete(s *portal.Submission) (tasks int, err error) {
	bad := func(format string, args ...any) (int, error) {
		return 0, refuse(http.StatusBadRequest, format, args...)
	}
	if len(s.Command) == 0 || s.Command[0] == "" {
		return bad("the job has no command")
	}
	if s.Cores = cmp.Or(s.Cores, 1); s.Retries == nil {
		s.Retries = new(portal.DefaultRetries)
	}
	if path.IsAbs(s.Command[0]) {
		s.Paths = append(s.Paths, s.Command[0])
	}
	for i, p := range s.Paths {
		if s.Paths[i] = path.Clean(p); !path.IsAbs(p) {
			return bad("the shared path %q is not absolute", p)
		}
	}
	s.Paths = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(s.Paths))), func(p string) bool { return market.Within(p, jail.SystemPaths) })
	for _, variable := range s.Env {
		if name, _, ok := strings.Cut(variable, "="); !ok || name == "" {
			return bad("%q is not NAME=VALUE", variable)
		}
	}
	for _, output := range s.Outputs {
		if _, err := path.Match(output, ""); err != nil || !filepath.IsLocal(path.Clean(output)) {
			return bad("the output %q is not a path or pattern within the job's folder", output)
		}
	}
	switch a := cmp.Or(s.Array, &portal.Range{}); {
	case slices.ContainsFunc(slices.Concat(s.Command, s.Env, s.Paths, s.Outputs), func(text string) bool { return strings.ContainsRune(text, 0) }):
		return bad("a command, variable or path cannot hold a NUL character")
	case s.Cores < 1 || s.Cores > work.MostCores || s.GPUs < 0 || s.GPUs > work.MostCores || s.Memory < 0:
		return bad("a task needs from 1 to %d cores, and cannot have negative memory or GPUs", work.MostCores)
	case s.Seconds < 0 || s.Seconds > longestSeconds || s.Seconds > 0 && s.Seconds < 1e-3:
		return bad("a time limit must be between a millisecond and a year")
	case s.Value < 0 || market.Credits(s.Value) > MostFunds:
		return bad("a value must be between 0 and %v credits", MostFunds)
	case *s.Retries < 0 || *s.Retries > mostRetries:
		return bad("a job can have from 0 to %d retries", mostRetries)
	case len(s.Name) > longestName || len(s.Key) > longestName:
		return bad("a name or key can have at most %d bytes", longestName)
	case len(s.Paths) > work.MostPaths:
		return bad("a job can name at most %d shared paths, not %d; name a folder above them, or list them in an input file", work.MostPaths, len(s.Paths))
	case slices.ContainsFunc(slices.Concat(s.Command[:1], s.Paths, s.Outputs), func(p string) bool { return len(p) > longestPath }):
		return bad("a path can have at most %d bytes", longestPath)
	case a.First < 0 || a.Last < a.First:
		return bad("an array runs from a number that is not negative to one that is no lower, not from %d to %d", a.First, a.Last)
	case a.Last-a.First >= MostTasksOfUser:
		return 0, refuse(http.StatusRequestEntityTooLarge, "an array can have at most %d tasks", MostTasksOfUser)
	default:
		return a.Last - a.First + 1, nil
	}
}

// nameOf is how a job with no name is listed.
func nameOf(command []string) string {
	name := []rune(strings.Join(append([]string{path.Base(command[0])}, command[1:]...), " "))
	const longest = 60
	if len(name) > longest {
		return string(name[:longest-1]) + "…"
	}
	return string(name)
}

// marketJob is a task of the job as the agents see it.
func marketJob(j *store.FullJob) market.Job {
	s := &j.Submission
	job := market.Job{
		Submitted: j.Submitted, User: j.User, Cores: s.Cores, Memory: s.Memory, GPUs: s.GPUs, Estimate: market.Seconds(s.Seconds),
		Retries: *s.Retries, Value: market.MaxMoney, Bid: DefaultBid,
	}
	if s.Value > 0 {
		job.Value = market.Credits(s.Value)
		job.Bid = job.TruthfulBid()
	}
	return job
}
