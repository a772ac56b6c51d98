package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

func fetchCommand() *cobra.Command {
	var to string
	c := &cobra.Command{
		Use: "fetch JOB[.TASK]", Short: "Copy a job's files into JOB/TASK/", Args: cobra.ExactArgs(1),
		Long:    "Copy a job's files into JOB/TASK/. It never overwrites a file, and the hub keeps them until `remove`.",
		Example: "  market-grid fetch 12 --to results",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, args []string) error {
			ctx, stop := c.Context(), func() {}
			if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
				ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP) // a closed terminal must not leave half a file
			}
			defer stop()
			return fetch(ctx, hub, args[0], to)
		}),
	}
	c.Flags().StringVar(&to, "to", ".", "put the job's folder in `DIR`")
	return c
}

func fetch(ctx context.Context, hub *portal.Client, ref, to string) error {
	tasks, err := hub.TasksOf(ctx, ref)
	if err != nil || len(tasks) == 0 {
		return err
	}
	id, err := strconv.ParseUint(tasks[0].ID, 10, 64) // it becomes part of a path
	if err != nil {
		return err
	}
	folder, files, open := filepath.Join(to, fmt.Sprint(id)), 0, 0
	group, fetching := errgroup.WithContext(ctx)
	group.SetLimit(4)
	var conflicts atomic.Int64
	for _, t := range tasks {
		if !t.State.Final() {
			open++
		} else if files += t.Files; t.Files > 0 {
			group.Go(func() error {
				err := hub.Persist(fetching, func() error {
					return fetchTask(fetching, hub, fmt.Sprintf("%d.%d", id, t.Number), filepath.Join(folder, strconv.Itoa(t.Number)))
				})
				if errors.Is(err, fs.ErrExist) { // which must not keep the other tasks' files away
					conflicts.Add(1)
					note("%v.", err)
					return nil
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	noteUnkept(tasks)
	if n := conflicts.Load(); n > 0 {
		return fmt.Errorf("the files of %s were not fetched", terminal.Count(int(n), "task"))
	}
	if files > 0 {
		fmt.Println(folder)
	} else if open == 0 {
		note("Job %s left no files. For what it printed, see `market-grid logs %[1]s`.", ref)
	}
	if open > 0 {
		return fmt.Errorf("job %s has %s still to end; fetch again after `market-grid wait %[1]s`", ref, terminal.Count(open, "task"))
	}
	return nil
}

func noteUnkept(tasks []portal.Task) {
	const mostShown = 10
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t portal.Task) bool { return t.Unkept == "" })
	for _, t := range tasks[:min(len(tasks), mostShown)] {
		note("Task %d: %s.", t.Number, terminal.Cell(t.Unkept))
	}
	if len(tasks) > mostShown {
		note("So it is for %s more; `market-grid jobs %s --json` lists them.", terminal.Count(len(tasks)-mostShown, "task"), tasks[0].ID)
	}
}

func fetchTask(ctx context.Context, hub *portal.Client, ref, folder string) error {
	err := wire.Pipe(func(w io.Writer) error { return hub.Files(ctx, ref, w) }, func(archive io.Reader) error {
		_, err := bundle.Unpack(archive, folder, bundle.Options{MaxBytes: work.MostBytes, MaxFiles: work.MostFiles})
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return nil
}

func removeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove JOB...", Short: "Delete jobs that have ended, with their output and files", Args: cobra.MinimumNArgs(1),
		Example: "  market-grid fetch 12 && market-grid remove 12",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, ids []string) error {
			for _, id := range ids {
				if err := hub.Remove(c.Context(), id); err != nil {
					return err
				}
				note("Job %s is deleted, with its output and files.", id)
			}
			return nil
		}),
	}
}
