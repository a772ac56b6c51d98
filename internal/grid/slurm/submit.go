package slurm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Request is what a job asks of one node.
type Request struct {
	Name  string
	Needs market.Capacity
	// Length is Forever for a job with no limit of its own.
	Length time.Duration
}

// script is the same for every job, so that nothing can become code or an #SBATCH line.
// It opens the log itself because --output gives a meaning to % in a path.
const script = `#!/bin/sh
log=$1
shift
exec "$@" >>"$log" 2>&1
`

const (
	megabyte = 1 << 20
	// spareTime and spareMemory are for the process that keeps a job to its exact limits.
	spareTime   = time.Minute
	spareMemory = 64 * megabyte
)

// submit returns the job's id. Of two options the later counts, so the owner's can change only those before them.
func (c *Client) submit(ctx context.Context, r Request, maxTime time.Duration, log string, command []string) (string, error) {
	owners, own := c.Args, []string{
		"--parsable", "--job-name=" + r.Name, "--partition=" + c.Partition, "--nodes=1", "--ntasks=1", fmt.Sprint("--cpus-per-task=", r.Needs.Cores),
		"--no-requeue", "--export=ALL", "--chdir=/", "--output=/dev/null",
	}
	if r.Length != market.Forever {
		own = append(own, timeOption(min(r.Length, maxTime-spareTime)+spareTime))
	}
	if r.Needs.Memory > 0 {
		owners = slices.DeleteFunc(slices.Clone(owners), func(arg string) bool { return strings.HasPrefix(arg, "--mem-per-") }) // sbatch takes only one
		own = append(own, fmt.Sprintf("--mem=%dM", (r.Needs.Memory+spareMemory+megabyte-1)/megabyte))
	}
	if r.Needs.GPUs > 0 {
		own = append(own, fmt.Sprint("--gres=gpu:", r.Needs.GPUs))
	}
	out, err := c.run(ctx, script, "sbatch", slices.Concat([]string{timeOption(maxTime)}, owners, own, []string{"/dev/stdin", log}, command)...)
	id, _, _ := strings.Cut(strings.TrimSpace(out), ";")
	if err == nil && number(id) == 0 {
		return "", fmt.Errorf("sbatch printed %.80q in place of a job's id", out)
	}
	return id, err
}

func timeOption(limit time.Duration) string {
	if limit == market.Forever {
		return "--time=UNLIMITED"
	}
	return fmt.Sprint("--time=", int64((limit+time.Minute-1)/time.Minute))
}

var passing = regexp.MustCompile(`(?i)timed out|unable to contact|temporarily|zero bytes|connection|communication|standby`)

// Passing reports whether an error says only that Slurm did not answer.
func Passing(err error) bool { return err != nil && passing.MatchString(err.Error()) }

// unfit matches the options under which sbatch does not queue one job here and return.
var unfit = regexp.MustCompile(`^(-[aWMH]|--(array|wait|wrap|clusters?|test-only|hold)(=|$))`)

// CheckArg returns an error if an argument cannot be among a client's Args.
func CheckArg(arg string) error {
	switch {
	case len(arg) < 3 || arg[0] != '-':
		return errors.New("write an option and its value as one word, such as --sbatch-arg=--account=lab")
	case unfit.MatchString(arg):
		return errors.New("each task must be one plain job in this cluster, so this option cannot be used")
	}
	return nil
}

// Check returns the partition's cores, or an error if it would not take even the smallest job.
func (c *Client) Check(ctx context.Context) (cores int, err error) {
	p, err := c.readPartition(ctx)
	if err != nil {
		return 0, err
	}
	for _, n := range p.nodes {
		cores += n.size.Cores
	}
	_, err = c.run(ctx, script, "sbatch", slices.Concat([]string{"--time=1"}, c.Args, []string{"--test-only", "--partition=" + c.Partition})...)
	return cores, err
}
