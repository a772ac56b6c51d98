package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/request"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/portal"
)

func submitCommand() *cobra.Command {
	var (
		job    = portal.Submission{Retries: new(int)}
		limit  time.Duration
		inputs []string
		wait   bool
	)
	c := &cobra.Command{
		Use: "submit [flags] -- COMMAND...", Short: "Submit a job, and print its id", Args: cobra.MinimumNArgs(1),
		Long: "Submit a job, and print its id. Arguments that name files in the current folder are staged in,\n" +
			"and every file that the job creates is kept for `fetch`. No shell reads the command.",
		Example: `  market-grid submit --wait -- python3 fit.py data.csv
  market-grid submit --array 1-100 --cores 2 --time 2h -- ./run.sh   each task sees $GRIDMARKET_TASK`,
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			if job.Command, job.Seconds = args, limit.Seconds(); job.Cores < 1 || c.Flags().Changed("value") && job.Value == 0 {
				return input.Errorf("", 0, "--cores and --value must be above zero")
			}
			dir, _ := dirOf(c)
			r, err := request.Resolve(job, inputs, dir.Private())
			if err != nil {
				return err
			}
			defer r.Close()
			if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
				note("A job does not get this command's stdin; name the file as an argument, or with --input.")
			}
			for _, remark := range r.Remarks {
				note("%s", remark)
			}
			id, err := hub.Submit(c.Context(), r.Submission, packer(r.Inputs))
			if err != nil && c.Context().Err() != nil {
				return errors.New("interrupted, but the hub may already have the job; see `market-grid jobs`")
			} else if err != nil {
				return err
			}
			if wait {
				return watch(c.Context(), hub, id, true)
			}
			if asJSON, _ := c.Flags().GetBool("json"); asJSON {
				return show(c, map[string]string{"id": id}, nil)
			}
			_, err = fmt.Println(id)
			return err
		}),
	}
	f := c.Flags()
	f.SetInterspersed(false)
	f.IntVar(&job.Cores, "cores", 1, "give each task `N` cores")
	f.Var(flagOf(&job.Memory, "", parseSize), "memory", "reserve memory of this `SIZE` for each task, and stop it beyond that")
	f.IntVar(&job.GPUs, "gpus", 0, "give each task `N` GPUs")
	f.Var(flagOf(&limit, "", parseDuration), "time", "stop a task after this `LENGTH` of time, such as 90m")
	f.Var(flagOf(&job.Value, "", parseCredits), "value", "pay at most so many `CREDITS` for a task; a higher value goes first")
	f.Var(flagOf(&job.Array, "", parseArray), "array", "run one task for each number in `A-B`")
	f.IntVar(job.Retries, "retries", portal.DefaultRetries, "run a task again up to `N` times if its worker is lost")
	f.StringArrayVar(&job.Env, "env", nil, "set the variable `K[=V]`, by default to its value here")
	f.StringArrayVar(&inputs, "input", nil, "stage in the file or folder at `PATH` too")
	f.StringArrayVar(&job.Outputs, "output", nil, "keep only the files that match this `PATTERN`")
	f.StringVar(&job.Name, "name", "", "list the job under this `NAME`")
	f.BoolVar(&wait, "wait", false, "print the job's output, and exit with its exit code")
	jsonFlag(c)
	c.MarkFlagsMutuallyExclusive("wait", "json")
	return c
}

func packer(sources []bundle.Source) func(io.Writer) error {
	if len(sources) == 0 {
		return nil
	}
	return func(w io.Writer) error {
		if err := bundle.Pack(w, sources); err != nil {
			return &input.Error{Err: err}
		}
		return nil
	}
}
