package main

// The commands that follow a job: logs, wait and cancel.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/cli"
	"github.com/gridmarket-go/gridmarket/portal"
)

func logsCommand() *cobra.Command {
	var follow bool
	c := &cobra.Command{
		Use: "logs JOB[.TASK]", Short: "Print a job's stdout and stderr", Args: cobra.ExactArgs(1),
		Example: "  market-grid logs --follow 12\n  market-grid logs 12.3   one task of an array",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			if _, err := hub.Job(c.Context(), args[0]); err != nil {
				return err
			}
			return printLogs(c.Context(), hub, args[0], follow)
		}),
	}
	c.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the job has ended")
	return c
}

// printLogs also says, on stderr, why there is nothing to print and when a task starts again.
func printLogs(ctx context.Context, hub *portal.Client, ref string, follow bool) error {
	var last portal.LogEntry
	said, printed := "", false
	return hub.Logs(ctx, ref, follow, func(e portal.LogEntry) (err error) {
		if printed = printed && e.Task == last.Task; printed && e.Attempt != last.Attempt {
			note("The task's worker was lost. What follows is from a new attempt.")
			printed = false
		}
		switch last = e; {
		case e.Stream == "stdout":
			_, err = os.Stdout.Write(e.Data)
		case e.Stream == "stderr":
			_, err = os.Stderr.Write(e.Data)
		case e.Reason == "" || e.Reason == said:
		case e.State == portal.Waiting:
			note("Job %s is waiting: %s.", ref, withFix(e.Reason))
			said = e.Reason
		case e.State == portal.Running:
			note("Job %s: %s.", ref, e.Reason)
			said = e.Reason
		}
		printed = printed || len(e.Data) > 0
		return err
	})
}

func waitCommand() *cobra.Command {
	return &cobra.Command{
		Use: "wait JOB[.TASK]", Short: "Wait for a job, and exit with its exit code", Args: cobra.ExactArgs(1),
		Example: "  market-grid wait 12 && market-grid fetch 12",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			job, err := hub.Job(c.Context(), args[0])
			if !job.State.Final() && job.Example.Reason != "" {
				note("Job %s %s.", args[0], fate(job.Example))
			}
			if err != nil && !errors.Is(err, portal.ErrUnreachable) {
				return err
			}
			return watch(c.Context(), hub, args[0], false)
		}),
	}
}

// watch waits for a job's end, says what there is to say of it, and returns its exit code.
func watch(ctx context.Context, hub *portal.Client, ref string, withLogs bool) (err error) {
	var job portal.Job
	if withLogs {
		err = printLogs(ctx, hub, ref, true)
	}
	if err == nil {
		job, err = hub.Wait(ctx, ref)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("job %s goes on; stop it with `market-grid cancel %[1]s`", ref)
	} else if err != nil {
		return err
	}
	if withLogs && job.Files > 0 {
		note("Job %s left files; get them with `market-grid fetch %[1]s`.", ref)
	}
	t := job.Example
	noteUnkept([]portal.Task{t})
	switch isArray := job.Array != nil && !strings.Contains(ref, "."); {
	case job.State == portal.Done:
		return nil
	case isArray:
		note("Job %s: %s. Task %d %s.", ref, counts(job), t.Number, fate(t))
		return cli.Exit(1)
	}
	if note("Job %s %s.", ref, fate(t)); t.ExitCode != nil && *t.ExitCode > 0 && *t.ExitCode < 256 {
		return cli.Exit(*t.ExitCode)
	}
	return cli.Exit(1)
}

func cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use: "cancel JOB[.TASK]...", Short: "Stop jobs; the files that they have written are kept", Args: cobra.MinimumNArgs(1),
		Example: "  market-grid cancel 12 13",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, refs []string) error {
			for _, ref := range refs {
				if err := hub.Cancel(c.Context(), ref); err != nil {
					return err
				}
			}
			patience, cancel := context.WithTimeout(c.Context(), 5*time.Second)
			defer cancel()
			for _, ref := range refs {
				if job, err := hub.Wait(patience, ref); err != nil {
					note("Job %s is being stopped.", ref)
				} else if job.Counts[portal.Cancelled] == 0 {
					note("Job %s had already ended.", ref)
				}
			}
			return nil
		}),
	}
}
