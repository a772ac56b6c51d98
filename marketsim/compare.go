package marketsim

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/htmlreport"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

type compareFlags struct {
	scenarioFlags
	policies []string
}

func compareCommand() *cobra.Command {
	var flags compareFlags
	c := &cobra.Command{
		Use:   "compare SCENARIO",
		Short: "Compare policies on the same random jobs",
		Long: "Run a scenario's replications under several policies, on all cores, and print how each\n" +
			"differs from the first, with paired 95% intervals.\n\n" + scenarioHelp,
		Example: `  market-sim compare reacciun2
  market-sim compare grid.yaml --policies hybrid,local --runs 20 --out results`,
		Args: oneScenario,
		RunE: func(c *cobra.Command, args []string) error { return flags.compare(c, args[0]) },
	}
	flags.registerComparison(c)
	return c
}

func (f *compareFlags) registerComparison(c *cobra.Command) {
	f.register(c)
	f.registerOutput(c)
	c.Flags().StringSliceVar(&f.policies, "policies", []string{"hybrid", "fifo", "backfill", "smallest-first"},
		"the `policies` to compare, from: "+names(agents.Policies))
	registerRuns(c)
}

func (f *compareFlags) checkPolicies() error {
	for i := range f.policies {
		f.policies[i] = strings.ToLower(strings.TrimSpace(f.policies[i]))
	}
	f.policies = slices.DeleteFunc(f.policies, func(p string) bool { return p == "" })
	if err := sim.CheckPolicies(f.policies); err != nil {
		return &input.Error{Where: "--policies", Err: err}
	}
	return nil
}

func (f *compareFlags) compare(c *cobra.Command, name string) error {
	if err := f.checkPolicies(); err != nil {
		return err
	}
	file, err := f.load(c, name)
	if err != nil {
		return err
	}
	noteIdleQueue(c, f.policies...)
	comparison, err := f.produce(c, file)
	switch {
	case err != nil:
		return err
	case f.json:
		return terminal.JSON(c.OutOrStdout(), comparison)
	}
	return report.Comparison(c.OutOrStdout(), comparison)
}

// produce compares, and writes the results if there is a folder for them.
func (f *compareFlags) produce(c *cobra.Command, file *scenario.File) (comparison *sim.Comparison, err error) {
	experiment := sim.Experiment{Policies: f.policies}
	digests := make([]*htmlreport.Digest, len(f.policies))
	var folder *outdir.Folder
	if f.out != "" {
		files := []string{"summary.json", "results.csv"}
		for _, policy := range f.policies {
			files = append(files, resultFiles(policy)...)
		}
		if folder, err = f.openFor("compare", f.policies, file, files...); err != nil {
			return nil, err
		}
		defer folder.Discard()
		experiment.First = func(r *sim.Result) error {
			if !f.noReport {
				digests[slices.Index(f.policies, r.Summary.Policy)] = htmlreport.NewDigest(r)
			}
			return writeResult(folder, r.Summary.Policy, r)
		}
	}
	advance, done := showProgress()
	experiment.Progress = advance
	comparison, err = sim.Compare(c.Context(), file.Scenario, experiment)
	if done(); err != nil || folder == nil {
		return comparison, file.Locate(err)
	}
	if err := writeComparison(folder, comparison); err != nil {
		return nil, err
	}
	if !f.noReport {
		if err := htmlreport.Comparison(folder.Write, comparison, digests); err != nil {
			return nil, err
		}
	}
	return comparison, folder.Commit()
}

func writeComparison(folder *outdir.Folder, c *sim.Comparison) error {
	if err := folder.Write("summary.json", func(w io.Writer) error { return terminal.JSON(w, c) }); err != nil {
		return err
	}
	return folder.Write("results.csv", func(w io.Writer) error {
		rows := report.NewRunWriter(w, nil)
		for _, summary := range slices.Concat(c.Summaries...) {
			rows.Write(nil, &summary)
		}
		return rows.Flush()
	})
}
