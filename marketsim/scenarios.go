package marketsim

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/configs"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

// listScenarios gives each built-in scenario a line.
func listScenarios(indent string) string {
	var list strings.Builder
	widest := text.LongestLineLen(strings.Join(configs.Names(), "\n"))
	for _, name := range configs.Names() {
		list.WriteString(text.Snip(indent+text.Pad(name, widest+2, ' ')+configs.Title(name), terminal.Width, "...") + "\n")
	}
	return list.String()
}

func scenariosCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:               "scenarios",
		Short:             "List the built-in scenarios",
		Example:           "  market-sim scenarios",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error {
			if !asJSON {
				_, err := io.WriteString(c.OutOrStdout(), listScenarios(""))
				return err
			}
			var all []map[string]string
			for _, name := range configs.Names() {
				all = append(all, map[string]string{"name": name, "title": configs.Title(name)})
			}
			return terminal.JSON(c.OutOrStdout(), all)
		},
	}
	registerJSON(c, &asJSON)
	return c
}

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME [FILE]",
		Short: "Write a built-in scenario out, to edit",
		Long:  "Write a built-in scenario into FILE, which is NAME.yaml by default, or - for stdout.\nA file that exists is never replaced.",
		Example: `  market-sim new reacciun2 grid.yaml
  market-sim compare grid.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return fmt.Errorf("expected a NAME, and perhaps a FILE. The built-in scenarios are %s", strings.Join(configs.Names(), ", "))
			}
			return nil
		},
		ValidArgsFunction: completeScenario,
		RunE: func(c *cobra.Command, args []string) error {
			return writeScenario(c, args[0], append(args, args[0]+".yaml")[1])
		},
	}
}

func writeScenario(c *cobra.Command, name, path string) error {
	yaml, builtIn := configs.Read(name)
	switch {
	case !builtIn:
		return input.Errorf(name, 0, "no such built-in scenario; %s", suggest.Hint(name, configs.Names()))
	case path == "-":
		_, err := io.WriteString(c.OutOrStdout(), yaml)
		return err
	case !scenario.IsYAML(path):
		return input.Errorf(path, 0, "end the name in .yaml, as any other file is read as a trace")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return input.Errorf(path, 0, "exists already; name another file, as in 'market-sim new %s FILE'", name)
	} else if err != nil {
		return &input.Error{Err: err}
	}
	_, err = file.WriteString(yaml)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	_, err = fmt.Fprintf(c.OutOrStdout(), "Wrote %s. Edit it, then try: market-sim compare %[1]s\n", terminal.Printable(path))
	return err
}
