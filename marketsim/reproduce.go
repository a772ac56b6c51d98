package marketsim

import (
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/papers"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

func reproduceCommand() *cobra.Command {
	var asJSON, markdown bool
	c := &cobra.Command{
		Use:   "reproduce [PAPER]",
		Short: "Run the papers' experiments, and print our figures beside theirs",
		Long: "Run the experiments of the papers that gridmarket implements, and say of each claim whether it\n" +
			"holds. PAPER is one of " + strings.Join(papers.Names(), ", ") + "; the default is all.",
		Example:   "  market-sim reproduce\n  market-sim reproduce magate --json",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: papers.Names(),
		RunE: func(c *cobra.Command, chosen []string) error {
			if len(chosen) == 0 {
				chosen = papers.Names()
			} else if chosen[0] = strings.ToLower(chosen[0]); !slices.Contains(papers.Names(), chosen[0]) {
				return input.Errorf("", 0, "unknown paper %q; %s", chosen[0], suggest.Hint(chosen[0], papers.Names()))
			}
			defer runtime.KeepAlive(spaceCollections())
			var all []*papers.Paper
			for _, name := range chosen {
				paper, err := papers.Reproduce(c.Context(), name)
				if all = append(all, paper); err == nil && !asJSON {
					err = report.Paper(c.OutOrStdout(), paper, markdown)
				}
				if err != nil {
					return err
				}
			}
			if asJSON {
				return terminal.JSON(c.OutOrStdout(), all)
			}
			return nil
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the tables")
	c.Flags().BoolVar(&markdown, "markdown", false, "print the tables as Markdown")
	return c
}
