package marketsim

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/cli"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

func rerunCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "rerun DIR",
		Short: "Run again from a manifest, and fail if any result differs",
		Long: "Make the results in DIR again from its manifest.json, without touching DIR, and compare the data\n" +
			"files byte for byte. The exit status is 1 if any differs. The report is not compared.",
		Example: `  market-sim run reacciun2 --out results
  market-sim rerun results`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("expected one DIR, and got %d", len(args))
			}
			return nil
		},
		ValidArgsFunction: completeFolders,
		RunE:              func(c *cobra.Command, args []string) error { return rerun(c, args[0], asJSON) },
	}
	registerJSON(c, &asJSON)
	return c
}

func rerun(c *cobra.Command, dir string, asJSON bool) error {
	record, err := manifest.Load(dir)
	if err != nil {
		return err
	}
	if record.Version != cli.Version() {
		note(c, fmt.Sprintf("%s was made by version %s, and this is %s.", dir, record.Version, cli.Version()))
	}
	scratch, err := os.MkdirTemp("", "market-sim-rerun-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := produceAgain(c, dir, record, output{out: scratch, noReport: true}); err != nil {
		return err
	}
	again, err := manifest.Load(scratch)
	if err != nil {
		return err
	}
	differences, err := record.Differences(again, isData)
	if err != nil {
		return err
	}
	files := slices.Sorted(maps.Keys(again.Files))
	if asJSON {
		err = terminal.JSON(c.OutOrStdout(), map[string]any{"identical": len(differences) == 0, "files": files, "differences": differences})
	} else if len(differences) == 0 {
		_, err = fmt.Fprintf(c.OutOrStdout(), "All %d data files are identical.\n", len(files))
	}
	if len(differences) == 0 {
		return err
	}
	var lines strings.Builder
	for _, d := range differences {
		fmt.Fprintf(&lines, "\n  %s %s", d.File, d.How)
	}
	return fmt.Errorf("%s is not what its manifest gives now:%s", dir, lines.String())
}

func produceAgain(c *cobra.Command, dir string, record *manifest.Record, into output) error {
	if err := sim.CheckPolicies(record.Policies); err != nil {
		return &input.Error{Where: dir, Err: err}
	}
	file, err := record.Scenario()
	if err != nil {
		return err
	}
	flags := compareFlags{scenarioFlags{output: into}, record.Policies}
	switch record.Command {
	case "run":
		_, err = (&runFlags{scenarioFlags: flags.scenarioFlags}).produce(c, file)
	case "compare":
		_, err = flags.produce(c, file)
	case "sweep":
		_, err = (&sweepFlags{compareFlags: flags}).produce(c, file, record.Vary)
	default:
		err = input.Errorf(dir, 0, "was made by %q, and only run, compare and sweep can be run again", record.Command)
	}
	return err
}
