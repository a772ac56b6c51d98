package marketsim

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/htmlreport"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/internal/sweep"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

type sweepFlags struct {
	compareFlags
	vary  []string
	shard string
}

func sweepCommand() *cobra.Command {
	var flags sweepFlags
	c := &cobra.Command{
		Use:   "sweep SCENARIO --vary KEY=V1,V2,... --out DIR",
		Short: "Compare policies at every combination of some values",
		Long: "Compare policies at every combination of the values of some scenario keys, on all cores, and write\n" +
			"a row for each run into results.csv. After an interruption, the same command carries on.\n\n" + scenarioHelp,
		Example: `  market-sim sweep reacciun2 --vary load=0.5,0.8,1.1 --out by-load
  market-sim sweep grid.yaml --vary 'workloads.0.value=1,uniform(1, 9)' --vary load=1,2 --out values
  market-sim sweep grid.yaml --vary load=0.5,1 --runs 1000 --shard $SLURM_ARRAY_TASK_ID/8 --out big`,
		Args: oneScenario,
		RunE: func(c *cobra.Command, args []string) error { return flags.sweep(c, args[0]) },
	}
	flags.registerComparison(c)
	c.Flags().StringArrayVar(&flags.vary, "vary", nil, "a key and the values that it takes, as `KEY=V1,V2,...`")
	c.Flags().StringVar(&flags.shard, "shard", sweep.Whole.String(), "run only part `I/N` of the sweep, with I from 1 to N")
	return c
}

func (f *sweepFlags) sweep(c *cobra.Command, name string) error {
	axes, err := sweep.ParseAxes(f.vary)
	if err != nil {
		return err
	}
	shard, err := sweep.ParseShard(f.shard)
	if err != nil {
		return err
	}
	if err := f.checkPolicies(); err != nil {
		return err
	}
	if f.out == "" {
		return errNoOut
	}
	file, err := f.load(c, name, sweep.Settings(axes, 0)...)
	if err != nil {
		return err
	}
	noteIdleQueue(c, f.policies...)
	if shard != sweep.Whole {
		return f.runShard(c, file, axes, shard)
	}
	summary, err := f.produce(c, file, axes)
	if err != nil {
		return err
	}
	return printSweep(c, summary, f.json)
}

var errNoOut = input.Errorf("", 0, "name a folder for the results, with --out")

func (f *sweepFlags) plan(c *cobra.Command, first *scenario.File, axes []manifest.Axis) (*sweep.Plan, error) {
	plan, err := sweep.NewPlan(c.Context(), f.out, first, axes, f.policies)
	if err != nil {
		return nil, err
	}
	said := map[string]bool{}
	for _, n := range notesOn(first) {
		said[n] = true
	}
	for _, file := range plan.Scenarios() {
		for _, n := range notesOn(file) {
			if !said[n] {
				said[n] = true
				note(c, n)
			}
		}
	}
	return plan, nil
}

// produce runs what is left of the whole sweep, and writes its results.
func (f *sweepFlags) produce(c *cobra.Command, first *scenario.File, axes []manifest.Axis) (*report.Sweep, error) {
	plan, err := f.plan(c, first, axes)
	if err != nil {
		return nil, err
	}
	return f.finishSweep(plan, func(s *sweep.Sweep) error { return f.advance(c, s) })
}

func (f *sweepFlags) advance(c *cobra.Command, s *sweep.Sweep) error {
	defer runtime.KeepAlive(spaceCollections())
	if finished, all := s.Runs(); finished > 0 {
		note(c, fmt.Sprintf("%d of %d runs had already finished.", finished, all))
	}
	advance, done := showProgress()
	err := s.Run(c.Context(), advance)
	if done(); err != nil && c.Name() == "sweep" {
		finished, all := s.Runs()
		note(c, fmt.Sprintf("%d of %d runs are kept in %s. The same command carries on from there.", finished, all, f.out))
	}
	return err
}

func (f *sweepFlags) runShard(c *cobra.Command, first *scenario.File, axes []manifest.Axis, shard sweep.Shard) error {
	plan, err := f.plan(c, first, axes)
	if err != nil {
		return err
	}
	s, err := sweep.Open(f.out, plan, shard)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := f.advance(c, s); err != nil {
		return err
	}
	runs, _ := s.Runs()
	if f.json {
		return terminal.JSON(c.OutOrStdout(), map[string]int{"shard": shard.I, "shards": shard.N, "runs": runs})
	}
	_, err = fmt.Fprintf(c.OutOrStdout(), "Shard %s has finished. Once all have, 'market-sim merge DIR... --out DIR' writes the results.\n", shard)
	return err
}

// finishSweep writes a sweep's results, once `complete` has supplied the trials that the folder lacks.
func (o output) finishSweep(plan *sweep.Plan, complete func(*sweep.Sweep) error) (*report.Sweep, error) {
	folder, err := o.open(plan.Record, "results.csv", "summary.json")
	if err != nil {
		return nil, err
	}
	defer folder.Discard()
	s, err := sweep.Open(o.out, plan, sweep.Whole)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := complete(s); err != nil {
		return nil, err
	}
	summary, err := writeSweep(folder, s)
	if err != nil {
		return nil, err
	}
	if !o.noReport {
		if err := htmlreport.Sweep(folder.Write, summary); err != nil {
			return nil, err
		}
	}
	return summary, folder.Commit()
}

func writeSweep(folder *outdir.Folder, s *sweep.Sweep) (summary *report.Sweep, err error) {
	if err := folder.Write("results.csv", func(w io.Writer) (err error) {
		summary, err = s.Results(w)
		return err
	}); err != nil {
		return nil, err
	}
	return summary, folder.Write("summary.json", func(w io.Writer) error { return terminal.JSON(w, summary) })
}

func printSweep(c *cobra.Command, summary *report.Sweep, asJSON bool) error {
	if asJSON {
		return terminal.JSON(c.OutOrStdout(), summary)
	}
	return report.SweepTable(c.OutOrStdout(), summary)
}
