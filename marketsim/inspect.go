package marketsim

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/graphml"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/internal/trace"
)

func inspectCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Check and describe a scenario, a trace or a topology",
		Example: `  market-sim inspect reacciun2
  market-sim inspect jobs.swf.gz --json
  market-sim inspect Geant2012.graphml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("expected one FILE, and got %d", len(args))
			}
			return nil
		},
		ValidArgsFunction: completeScenario,
		RunE: func(c *cobra.Command, args []string) error {
			description, err := inspect(args[0])
			if err != nil {
				return err
			}
			return description.Write(c.OutOrStdout(), asJSON)
		},
	}
	registerJSON(c, &asJSON)
	return c
}

func inspect(name string) (*report.Description, error) {
	switch scenario.KindOf(name) {
	case scenario.Topology:
		file, err := graphml.Read(name, graphml.Default)
		if err != nil {
			return nil, err
		}
		return report.DescribeTopology(file), nil
	case scenario.Trace:
		t, err := trace.Read(name)
		if err != nil {
			return nil, err
		}
		return report.DescribeTrace(t), nil
	default:
		file, err := scenario.Load(name, nil)
		if err != nil {
			return nil, err
		}
		outline, err := file.Outline()
		if err != nil {
			return nil, file.Locate(err)
		}
		return report.DescribeScenario(file.Scenario, outline, notesOn(file)), nil
	}
}
