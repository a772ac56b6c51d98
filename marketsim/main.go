// Package marketsim is the command line of market-sim, for programs that add policies and strategies to it.
package marketsim

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/cli"
)

// grace is how long an interrupted command has to tidy up. It may be blocked on a pipe that nobody reads.
const grace = 2 * time.Second

// Main runs the command that the program's arguments name, and exits. Every command, flag and scenario
// knows the names that the options add. A name that is taken or malformed ends the program at once.
func Main(options ...Option) {
	for _, option := range options {
		if err := option.apply(); err != nil {
			fmt.Fprintln(os.Stderr, "market-sim:", err)
			os.Exit(1)
		}
	}
	deferCollection(64 << 20)
	os.Exit(cli.RunWithGrace(rootCommand(), grace))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "market-sim",
		Long: "Simulate a market for computers, and compare it with other ways to share them.\n\n" +
			"Built-in scenarios:\n" + listScenarios("  "),
		Example: `  market-sim compare reacciun2                                 the market against three baselines
  market-sim new reacciun2 grid.yaml                           a scenario of your own, to edit
  market-sim sweep grid.yaml --vary load=0.5,1 --out by-load   where the market wins`,
	}
	root.AddCommand(
		runCommand(), compareCommand(), sweepCommand(), mergeCommand(), rerunCommand(), deviateCommand(),
		inspectCommand(), explainCommand(), reproduceCommand(), scenariosCommand(), newCommand(),
	)
	addCompletions(root)
	return root
}
