// Command market-grid runs real jobs on a lab's machines, placed by a market.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/cli"
	"github.com/gridmarket-go/gridmarket/internal/grid/home"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/keeper"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

func main() {
	jail.Serve()
	keeper.Serve()
	os.Exit(cli.Run(rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:  "market-grid",
		Long: "Run jobs on the machines of a lab, placed by a market.",
		Example: `  market-grid up                                a hub, with a worker of its own
  market-grid submit --wait -- python3 fit.py   a job, and its output
  market-grid invite worker desk7               then, on that machine: market-grid join TOKEN`,
	}
	root.PersistentFlags().String("dir", "", "the `DIR` that holds this node's or user's state (default $"+home.Variable+", or one per host)")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Jobs:", []*cobra.Command{submitCommand(), jobsCommand(), logsCommand(), waitCommand(), fetchCommand(), cancelCommand(), explainCommand(), removeCommand()}},
		{"Machines:", []*cobra.Command{upCommand(), joinCommand(), nodesCommand(), peersCommand(), drainCommand(), resumeCommand()}},
		{"Members:", []*cobra.Command{inviteCommand(), revokeCommand(), balanceCommand(), grantCommand()}},
		{"The whole grid:", []*cobra.Command{webCommand(), exportCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, c := range group.commands {
			c.GroupID = group.title
			root.AddCommand(c)
		}
	}
	return root
}

func dirOf(c *cobra.Command) (home.Dir, error) { return home.Find(c.Flag("dir").Value.String()) }

// note tells the user something that is not a result.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, terminal.Printable(fmt.Sprintf(format, args...)))
}

// withHub makes the body of a command that calls the hub with the folder's login.
func withHub(run func(c *cobra.Command, hub *portal.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		dir, err := dirOf(c)
		if err != nil {
			return err
		}
		login, err := dir.Login(home.UserLogin, home.WorkerLogin)
		if errors.Is(err, home.ErrNoLogin) {
			return fmt.Errorf("there is no login in %s; start a hub with `market-grid up`, or join one with `market-grid join TOKEN`", dir)
		} else if err != nil {
			return err
		}
		hub := portal.NewClient(login)
		hub.Outage = func(error) { note("The hub is out of reach; waiting for it.") }
		err = run(c, hub, args)
		if errors.Is(err, portal.ErrUnreachable) && login.Role == portal.Owner {
			return fmt.Errorf("%w\nStart it with `market-grid up`", err)
		}
		return asInputError(err)
	}
}

// asInputError marks the refusals that come from what the user gave.
func asInputError(err error) error {
	if errors.Is(err, portal.ErrInvalid) || errors.Is(err, portal.ErrNotFound) || errors.Is(err, portal.ErrTooLarge) {
		return &input.Error{Err: err}
	}
	return err
}

func jsonFlag(c *cobra.Command) {
	c.Flags().Bool("json", false, "print one JSON value in place of the text")
}

// show prints a result as JSON if that was asked for, and otherwise as text.
func show[T any](c *cobra.Command, result T, text func(T) string) error {
	if asJSON, _ := c.Flags().GetBool("json"); asJSON {
		return terminal.JSON(os.Stdout, result)
	}
	_, err := fmt.Print(text(result))
	return err
}
