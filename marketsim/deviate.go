package marketsim

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

type deviateFlags struct {
	scenarioFlags
	site  string
	tries []string
}

func deviateCommand() *cobra.Command {
	var flags deviateFlags
	c := &cobra.Command{
		Use:   "deviate SCENARIO --site NAME",
		Short: "Find out whether a site gains by gaming the market",
		Long: "Run a scenario again with one site shading its bids, marking up its asks, waiting out max_wait\n" +
			"or withholding cores, and print what it gains and what the others lose.\n\n" + scenarioHelp,
		Example: `  market-sim deviate reacciun2 --site ULA
  market-sim deviate grid.yaml --site lab-1 --try 'shade(0.3)' --try 'withhold(0.8)' --set market.pricing=first-price`,
		Args: oneScenario,
		RunE: func(c *cobra.Command, args []string) error { return flags.deviate(c, args[0]) },
	}
	flags.register(c)
	registerRuns(c)
	c.Flags().String("policy", "", "the market `policy`: hybrid, tender or auction (default: the scenario's, or hybrid)")
	c.Flags().StringVar(&flags.site, "site", "", "the `name` of the site that deviates")
	c.Flags().StringArrayVar(&flags.tries, "try", nil, "a `deviation` to try in place of the usual ones: shade(S), markup(S), withhold(S) or wait-out")
	return c
}

func (f *deviateFlags) deviate(c *cobra.Command, name string) error {
	if f.site == "" {
		return input.Errorf("", 0, "name the site that deviates, with --site")
	}
	deviations := sim.Deviations()
	if len(f.tries) > 0 {
		deviations = nil
	}
	for _, text := range f.tries {
		d, err := scenario.ParseDeviation(text)
		if err != nil {
			return &input.Error{Where: "--try " + text, Err: err}
		}
		deviations = append(deviations, d)
	}
	file, err := f.load(c, name)
	if err != nil {
		return err
	}
	advance, done := showProgress()
	temptation, err := sim.Deviate(c.Context(), file.Scenario, f.site, deviations, advance)
	switch done(); {
	case errors.Is(err, sim.ErrUnknownSite):
		return &input.Error{Where: "--site", Err: err}
	case err != nil:
		return file.Locate(err)
	case f.json:
		return terminal.JSON(c.OutOrStdout(), temptation)
	}
	return report.Temptation(c.OutOrStdout(), temptation)
}
