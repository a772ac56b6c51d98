// Command market-sim simulates a market for computers, and compares it with other ways to share them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/report"
)

func main() { os.Exit(execute()) }

// helpWidth is the most columns that a line of help takes.
const helpWidth = 100

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "market-sim",
		Long: "Simulate a market for computers, and compare it with other ways to share them.\n\n" +
			"Built-in scenarios:\n" + listScenarios("  "),
		Example: `  market-sim compare reacciun2                                 the market against three baselines
  market-sim new reacciun2 grid.yaml                           a scenario of your own, to edit
  market-sim sweep grid.yaml --vary load=0.5,1 --out by-load   where the market wins`,
		Version:       manifest.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		runCommand(), compareCommand(), sweepCommand(), mergeCommand(), rerunCommand(), deviateCommand(),
		inspectCommand(), explainCommand(), reproduceCommand(), scenariosCommand(), newCommand(),
	)
	addCompletions(root)
	return root
}

// grace is how long an interrupted command has to tidy up. It may be blocked on a pipe that nobody reads.
const grace = 2 * time.Second

func execute() (status int) {
	defer func() {
		if p := recover(); p != nil {
			fmt.Fprintf(os.Stderr, "market-sim: internal error: %v\nPlease report this, with the command and its scenario.\n", p)
			status = 1
		}
	}()
	deferCollection(64 << 20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() {
		stop() // a second interrupt ends the program at once
		time.Sleep(grace)
		os.Exit(1) // without a word, as stderr may be what is blocked
	})

	understood := false
	root := rootCommand()
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	command, err := root.ExecuteContextC(ctx)
	_, badInput := errors.AsType[*input.Error](err)
	switch {
	case err == nil:
		return 0
	case !understood:
		fmt.Fprintf(os.Stderr, "market-sim: %s\nSee '%s --help'.\n", report.Printable(err.Error()), command.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintf(os.Stderr, "market-sim: %s\n", report.Printable(err.Error()))
	if badInput {
		return 2
	}
	return 1
}
