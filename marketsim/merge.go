package marketsim

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/sweep"
)

type mergeFlags struct {
	output
	json bool
}

func mergeCommand() *cobra.Command {
	var flags mergeFlags
	c := &cobra.Command{
		Use:   "merge DIR... --out DIR",
		Short: "Put the shards of a sweep together",
		Long: "Write a sweep's results from the folders of its shards, or name the shards that are lacking.\n" +
			"It simulates nothing, and needs neither the scenario nor its traces.",
		Example: `  market-sim merge part-1 part-2 part-3 --out by-load
  market-sim merge big --out big`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("expected the --out folders of a sweep's shards")
			}
			return nil
		},
		ValidArgsFunction: completeFolders,
		RunE:              flags.merge,
	}
	flags.registerFolder(c)
	registerJSON(c, &flags.json)
	return c
}

func (f *mergeFlags) merge(c *cobra.Command, dirs []string) error {
	if f.out == "" {
		return errNoOut
	}
	parts, err := sweep.Gather(dirs)
	if err != nil {
		return err
	}
	defer parts.Close()
	summary, err := f.finishSweep(parts.Plan(f.out), func(s *sweep.Sweep) error { return s.Take(parts) })
	if err != nil {
		return err
	}
	return printSweep(c, summary, f.json)
}
