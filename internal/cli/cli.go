// Package cli runs the commands of both programs, and gives their errors and exit codes one form.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

// release is set by the linker, in the programs of a release archive.
var release string

// Version is the program's release, or else that of the module which it was built from.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Exit is returned by a command that has said all there is to say, and exits with this status.
type Exit int //nolint:errname // it is a status first

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Run returns the exit status: 2 for bad usage or an [input.Error], and 1 for any other failure.
func Run(root *cobra.Command) int { return RunWithGrace(root, 0) }

// RunWithGrace is Run for commands that must end within this time of a signal. Zero is no limit.
func RunWithGrace(root *cobra.Command, grace time.Duration) (status int) {
	defer func() {
		if p := recover(); p != nil {
			fmt.Fprintf(os.Stderr, "%s: internal error: %v\nPlease report this, with the command and its input.\n", root.Name(), p)
			status = 1
		}
	}()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() {
		stop() // a second interrupt ends the program at once
		if grace > 0 {
			time.Sleep(grace)
			os.Exit(1) // without a word, as stderr may be what is blocked
		}
	})

	understood := false
	root.Version, root.SilenceErrors, root.SilenceUsage = Version(), true, true
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	command, err := root.ExecuteContextC(ctx)
	exit, silent := errors.AsType[Exit](err)
	_, badInput := errors.AsType[*input.Error](err)
	switch {
	case err == nil || silent:
		return int(exit)
	case !understood:
		fmt.Fprintf(os.Stderr, "%s: %s\nSee '%s --help'.\n", root.Name(), terminal.Printable(err.Error()), command.CommandPath())
		return 2
	case errors.Is(err, context.Canceled) || ctx.Err() != nil && errors.Is(err, context.Cause(ctx)):
		err = errors.New("interrupted")
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), terminal.Printable(err.Error()))
	if badInput {
		return 2
	}
	return 1
}
