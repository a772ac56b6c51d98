package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

func nodesCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "nodes", Short: "List the workers, with their load and what they offer", Args: cobra.NoArgs,
		Example: "  market-grid nodes",
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, _ []string) error {
			nodes, err := hub.Nodes(c.Context())
			if err != nil {
				return err
			}
			return show(c, nodes, nodeTable)
		}),
	}
	jsonFlag(c)
	return c
}

func nodeTable(nodes []portal.Node) string {
	if len(nodes) == 0 {
		note("No workers. Add one with `market-grid invite worker NAME`.")
		return ""
	}
	size := func(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }
	t := terminal.NewTable()
	t.AppendHeader(table.Row{"Worker", "State", "Cores used", "Load", "Free memory", "Free disk", "GPUs", "Price", "Note"})
	terminal.AlignRight(t, 3, 6)
	for _, n := range nodes {
		row := table.Row{n.Name, terminal.Cell(string(n.State)), fmt.Sprintf("%d of %d", n.UsedCores, n.Cores), fmt.Sprintf("%.1f", n.Load), size(n.FreeMemory), size(n.FreeDisk)}
		if n.State == portal.Offline {
			row[3], row[4], row[5] = "-", "-", "-"
		}
		t.AppendRow(append(row, n.GPUs, credits(n.Price), terminal.Cell(conditions(n))))
	}
	return terminal.Render(t) + "\n"
}

func conditions(n portal.Node) string {
	parts := []string{n.Reason}
	if p := n.Slurm; p != nil && n.State != portal.Offline {
		parts = append(parts, fmt.Sprintf("Slurm partition %s, with %s free and %d of these jobs in its queue", p.Name, terminal.Count(p.FreeCores, "core"), p.Waiting))
	}
	if len(n.Shares) > 0 {
		parts = append(parts, "shares "+strings.Join(n.Shares, ", "))
	}
	if len(n.Users) > 0 {
		parts = append(parts, "only for "+strings.Join(n.Users, ", "))
	}
	if !n.Isolated && n.Cores > 0 {
		parts = append(parts, "not isolated")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func drainCommand() *cobra.Command {
	var wait bool
	c := &cobra.Command{
		Use: "drain", Short: "Have this machine's worker finish its jobs and take no more", Args: cobra.NoArgs,
		Example: "  market-grid drain --wait && reboot",
		RunE: func(c *cobra.Command, _ []string) error {
			if wait {
				return setDraining(c, true, portal.Drained)
			}
			return setDraining(c, true, portal.Draining, portal.Drained, portal.Offline)
		},
	}
	c.Flags().BoolVar(&wait, "wait", false, "return only when its jobs have ended")
	return c
}

func resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "resume", Short: "Have this machine's worker take jobs again", Args: cobra.NoArgs,
		Example: "  market-grid resume",
		RunE: func(c *cobra.Command, _ []string) error {
			return setDraining(c, false, portal.Online, portal.Paused, portal.Offline)
		},
	}
}

// setDraining needs no hub, but where there is one it returns only when that shows one of the states,
// or the worker as offline with no jobs.
func setDraining(c *cobra.Command, draining bool, states ...portal.NodeState) error {
	dir, err := dirOf(c)
	if err != nil {
		return err
	}
	login, err := dir.Login(home.WorkerLogin)
	if errors.Is(err, home.ErrNoLogin) {
		return input.Errorf(string(dir), 0, "this is no worker's folder; run this on the worker's machine, with its --dir")
	} else if err != nil {
		return err
	}
	if draining {
		err = home.WriteFile(dir.Path(home.Draining), nil)
	} else if err = os.Remove(dir.Path(home.Draining)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	hub := portal.NewClient(login)
	for said := false; err == nil; time.Sleep(100 * time.Millisecond) {
		nodes, failed := hub.Nodes(c.Context())
		if failed != nil {
			return fmt.Errorf("the worker has been told, but the hub cannot confirm it: %w", failed)
		}
		i := slices.IndexFunc(nodes, func(n portal.Node) bool { return n.Name == login.Name })
		if i < 0 {
			continue
		}
		switch n := nodes[i]; {
		case slices.Contains(states, n.State) || n.State == portal.Offline && n.Jobs == 0:
			note("%s is %s.", n.Name, n.State)
			return nil
		case n.State == portal.Offline && !said:
			note("%s is offline, but may still have %s; waiting.", n.Name, terminal.Count(n.Jobs, "job"))
			said = true
		}
	}
	return err
}
