package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

// mostListed keeps the table quick and readable.
const mostListed = 500

func jobsCommand() *cobra.Command {
	var all bool
	c := &cobra.Command{
		Use: "jobs [JOB]", Short: "List your jobs, or the tasks of one", Args: cobra.MaximumNArgs(1),
		Long:    "List your jobs that have not ended or did so within a day, or the tasks of one job.\nAs JSON, the list has an entry for each task.",
		Example: "  market-grid jobs\n  market-grid jobs 12",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			if len(args) == 1 {
				tasks, err := hub.TasksOf(c.Context(), args[0])
				if err != nil {
					return err
				}
				return show(c, tasks, taskTable)
			}
			if asJSON, _ := c.Flags().GetBool("json"); asJSON {
				return copyTasks(c, hub, all)
			}
			last := mostListed + 1
			if all {
				last = 0
			}
			jobs, err := hub.Jobs(c.Context(), all, last)
			if err != nil {
				return err
			}
			if !all && len(jobs) > mostListed {
				jobs = jobs[1:]
				defer note("These are the newest %d; --all lists the rest too.", mostListed)
			}
			return show(c, jobs, jobTable)
		}),
	}
	c.Flags().BoolVar(&all, "all", false, "list older jobs too and, for the hub's owner, every user's")
	jsonFlag(c)
	return c
}

// copyTasks prints the hub's list as it comes, which has a task on each line and can be long.
func copyTasks(c *cobra.Command, hub *portal.Client, all bool) error {
	response, err := wire.Get(c.Context(), hub, fmt.Sprintf("/tasks?all=%t", all))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}

func jobTable(jobs []portal.Job) string {
	if len(jobs) == 0 {
		note("No jobs.")
		return ""
	}
	t := terminal.NewTable()
	t.AppendHeader(table.Row{"Job", "User", "State", "Submitted", "Name", "Note"})
	for _, j := range jobs {
		state := string(j.State)
		if j.Array != nil {
			state = counts(j)
		}
		t.AppendRow(table.Row{j.ID, j.User, state, when(j.Submitted), terminal.Cell(j.Name), terminal.Cell(remark(j.Example))})
	}
	return terminal.Render(t) + "\n"
}

func taskTable(tasks []portal.Task) string {
	t := terminal.NewTable()
	t.AppendHeader(table.Row{"Task", "State", "Attempts", "Worker", "Started", "Took", "Note"})
	for _, task := range tasks {
		took := ""
		if task.State.Final() && !task.Started.IsZero() {
			took = length(task.Ended.Sub(task.Started))
		}
		task.Node, took = cmp.Or(task.Node, "-"), cmp.Or(took, "-")
		t.AppendRow(table.Row{fmt.Sprintf("%s.%d", task.ID, task.Number), task.State, task.Attempts, task.Node, when(task.Started), took, terminal.Cell(remark(task))})
	}
	return terminal.Render(t) + "\n"
}

func counts(j portal.Job) string {
	var parts []string
	for _, state := range []portal.State{portal.Done, portal.Failed, portal.Cancelled, portal.Running, portal.Waiting} {
		if n := j.Counts[state]; n > 0 {
			parts = append(parts, humanize.Comma(int64(n))+" "+string(state))
		}
	}
	return strings.Join(parts, ", ")
}

func remark(t portal.Task) string {
	switch {
	case t.State == portal.Running && t.Reason != "":
		return "sent to " + t.Node + ": " + t.Reason
	case t.State == portal.Running:
		return "on " + t.Node
	case t.State == portal.Failed && t.Reason == "" && t.ExitCode != nil:
		return fmt.Sprintf("exit code %d", *t.ExitCode)
	}
	return t.Reason
}

// fate completes a sentence about a task.
func fate(t portal.Task) string {
	switch t.State {
	case portal.Failed:
		return "failed: " + remark(t)
	case portal.Cancelled:
		return "was cancelled"
	case portal.Running:
		if t.Reason != "" {
			return "was " + remark(t)
		}
		return "is running " + remark(t)
	case portal.Waiting:
		return "is waiting: " + withFix(cmp.Or(t.Reason, "its turn has not come. "+
			"A core that is free may be kept for a job ahead of it, or lack the memory or GPUs that it needs"))
	default:
		return "is done"
	}
}

// withFix adds, to the reason why a job waits, what can be done about it.
func withFix(reason string) string {
	switch {
	case strings.Contains(reason, " shares /"):
		return reason + "; a worker's owner can open it, or a folder above it, with --share"
	case strings.Contains(reason, "funds"):
		return reason + "; the hub's owner can `grant` more"
	case strings.Contains(reason, " ask"):
		return reason + "; submit it with a higher --value"
	case strings.HasPrefix(reason, "no "):
		return reason + "; see `market-grid nodes`"
	}
	return reason
}

func when(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format(time.DateTime)
}

func length(d time.Duration) string {
	if d < time.Minute {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func credits(amount float64) string { return humanize.Commaf(math.Round(amount*1e6) / 1e6) }
