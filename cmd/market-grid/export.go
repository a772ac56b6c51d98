package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/grid/replay"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

func exportCommand() *cobra.Command {
	var (
		folder string
		since  time.Time
	)
	c := &cobra.Command{
		Use: "export", Short: "Write the grid's history as a scenario for market-sim", Args: cobra.NoArgs,
		Long: "Write the workers and all users' finished jobs as a scenario with its trace, so that market-sim\n" +
			"can replay them under any policy. Only the hub's owner may.",
		Example: `  market-grid export --since 30d
  market-sim compare grid-history/scenario.yaml`,
		RunE: withHub(func(c *cobra.Command, hub *portal.Client, _ []string) error {
			export, err := replay.Write(c.Context(), hub, since, folder)
			if err != nil {
				return err
			}
			return show(c, export, describeExport)
		}),
	}
	c.Flags().StringVar(&folder, "out", "grid-history", "write scenario.yaml and trace.csv into `DIR`")
	c.Flags().Var(flagOf(&since, "", parseSince), "since", "take only the jobs submitted since `WHEN`, such as 30d or 2026-03-01")
	jsonFlag(c)
	return c
}

// parseSince reads a date, in local time unless it has a zone, or how long ago.
func parseSince(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if date, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return date, nil
		}
	}
	ago, err := parseDuration(text)
	if err != nil {
		return time.Time{}, errors.New("write how long ago, such as 30d, or a date, such as 2026-03-01 or '2026-03-01 14:00'")
	}
	return time.Now().Add(-ago), nil
}

func describeExport(e *replay.Export) string {
	return terminal.Printable(fmt.Sprintf("Wrote %s on %s to %s and %s.\n\nThe replay leaves out:\n  - %s\n\n"+
		"To see how close it comes:   market-sim run %[3]s\nTo try other policies:       market-sim compare %[3]s\n",
		terminal.Count(e.Tasks, "task"), terminal.Count(e.Workers, "worker"), e.Scenario, e.Trace, strings.Join(e.LeftOut, "\n  - ")))
}
