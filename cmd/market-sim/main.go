// Command market-sim simulates a market for computers, and compares it with other ways to share them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/report"
)

func main() { os.Exit(execute()) }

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
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once

	understood := false
	root := &cobra.Command{
		Use:              "market-sim",
		Short:            "Simulate a market for computers, and compare it with other ways to share them",
		Example:          "  market-sim compare reacciun2",
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { understood = true },
	}
	root.AddCommand(runCommand(), compareCommand(), deviateCommand(), inspectCommand(), explainCommand(), reproduceCommand())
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
