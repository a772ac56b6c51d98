package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Client runs Slurm's commands.
type Client struct {
	Partition string
	// Args are the owner's own for sbatch. See [CheckArg].
	Args []string
	// Env is the environment that the commands run in.
	Env []string
}

// commandTimeout is well above Slurm's own, and is for a command that hangs.
const commandTimeout = 2 * time.Minute

func (c *Client) run(ctx context.Context, input, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.WaitDelay = slices.DeleteFunc(slices.Clone(c.Env), misleads), strings.NewReader(input), time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s timed out", program)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := strings.ReplaceAll(strings.TrimSpace(string(exit.Stderr)), program+": error: ", "")
		return "", fmt.Errorf("%s: %s", program, cmp.Or(strings.ReplaceAll(said, "\n", "; "), exit.String()))
	}
	return string(out), err
}

// misleads reports whether a variable would filter a listing, change what is submitted, or pass for Slurm's choice of GPUs.
func misleads(variable string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
	return slices.ContainsFunc([]string{"SBATCH_", "SQUEUE_", "SINFO_", "SCANCEL_", "SLURM_CLUSTERS=", "CUDA_VISIBLE_DEVICES="}, starts) &&
		!slices.ContainsFunc([]string{"SBATCH_ACCOUNT=", "SBATCH_QOS=", "SBATCH_RESERVATION="}, starts)
}

// list returns the rows that squeue or sinfo prints. Only the last column may hold any text.
func (c *Client) list(ctx context.Context, program string, columns []string, args ...string) (rows [][]string, err error) {
	out, err := c.run(ctx, "", program, append(args, "--noheader", "--Format="+strings.Join(columns, ":|,")+":")...)
	for line := range strings.Lines(out) {
		if row := strings.SplitN(strings.TrimSpace(line), "|", len(columns)); len(row) == len(columns) {
			rows = append(rows, row)
		}
	}
	return rows, err
}

// number reads what Slurm prints for a count, and takes anything else for none.
func number(text string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(text, "+"))
	return n
}

// duration reads [[days-]hours:]minutes:seconds. Slurm's words for no limit give Forever.
func duration(text string) time.Duration {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == ':' })
	units := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
	if len(parts) < 2 || len(parts) > len(units) {
		return market.Forever
	}
	var sum time.Duration
	for i, unit := range units[len(units)-len(parts):] {
		sum += time.Duration(number(parts[i])) * unit
	}
	return sum
}
