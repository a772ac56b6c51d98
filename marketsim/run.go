package marketsim

import (
	"bufio"
	"errors"
	"io"
	"path"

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

type runFlags struct {
	scenarioFlags
	trace string
}

func runCommand() *cobra.Command {
	var flags runFlags
	c := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Simulate a scenario once",
		Long:  "Simulate a scenario once, and print its figures.\n\n" + scenarioHelp,
		Example: `  market-sim run reacciun2 --out results
  market-sim run reacciun2 --set workloads.0.jobs=1 --trace=brief
  market-sim run jobs.swf.gz --policy local --queue fcfs`,
		Args: oneScenario,
		RunE: func(c *cobra.Command, args []string) error { return flags.run(c, args[0]) },
	}
	flags.register(c)
	flags.registerOutput(c)
	c.Flags().String("policy", "", "the `policy`: "+names(agents.Policies)+" (default: the scenario's, or hybrid)")
	c.Flags().StringVar(&flags.trace, "trace", "", "print every message: as FIPA ACL text, or with --trace=brief in plain words")
	c.Flags().Lookup("trace").NoOptDefVal = "acl"
	return c
}

func (f *runFlags) run(c *cobra.Command, name string) error {
	deferCollection(640 << 20) // a single run leaves little garbage
	file, err := f.load(c, name)
	if err != nil {
		return err
	}
	noteIdleQueue(c, file.Policy)
	result, err := f.produce(c, file)
	switch {
	case err != nil:
		return err
	case f.json:
		return terminal.JSON(c.OutOrStdout(), &result.Summary)
	}
	return report.Summary(c.OutOrStdout(), &result.Summary)
}

// produce simulates, and writes the results if there is a folder for them.
func (f *runFlags) produce(c *cobra.Command, file *scenario.File) (result *sim.Result, err error) {
	var folder *outdir.Folder
	if f.out != "" {
		if folder, err = f.openFor("run", []string{file.Policy}, file, resultFiles("")...); err != nil {
			return nil, err
		}
		defer folder.Discard()
	}
	if result, err = f.simulate(c, file.Scenario); err != nil || folder == nil {
		return result, file.Locate(err)
	}
	if err := writeResult(folder, "", result); err != nil {
		return nil, err
	}
	if !f.noReport {
		if err := htmlreport.Run(folder.Write, result); err != nil {
			return nil, err
		}
	}
	return result, folder.Commit()
}

func (f *runFlags) simulate(c *cobra.Command, s *sim.Scenario) (*sim.Result, error) {
	if f.trace == "" {
		advance, done := showProgress()
		defer done()
		return sim.Run(c.Context(), s, sim.Watch{Progress: advance})
	}
	transcribe := report.Transcribers[f.trace]
	if transcribe == nil {
		return nil, input.Errorf("--trace="+f.trace, 0, "choose from %s", names(report.Transcribers))
	}
	out := bufio.NewWriter(c.OutOrStdout())
	if f.json {
		out.Reset(c.ErrOrStderr())
	}
	result, err := sim.Run(c.Context(), s, sim.Watch{Message: transcribe(out)})
	return result, errors.Join(err, out.Flush())
}

func resultFiles(within string) []string {
	return []string{path.Join(within, "jobs.csv"), path.Join(within, "summary.json")}
}

func writeResult(folder *outdir.Folder, within string, result *sim.Result) error {
	files := resultFiles(within)
	if err := folder.Write(files[0], func(w io.Writer) error { return report.Jobs(w, result) }); err != nil {
		return err
	}
	return folder.Write(files[1], func(w io.Writer) error { return terminal.JSON(w, &result.Summary) })
}
