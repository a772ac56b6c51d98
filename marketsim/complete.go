package marketsim

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/configs"
)

// completeScenario offers the built-in scenarios. A shell turns to files where none matches.
func completeScenario(_ *cobra.Command, args []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, name := range configs.Names() {
		if len(args) == 0 && strings.HasPrefix(name, typed) {
			offers = append(offers, cobra.CompletionWithDesc(name, configs.Title(name)))
		}
	}
	return offers, cobra.ShellCompDirectiveDefault
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func completeFrom[V any](table map[string]V) cobra.CompletionFunc {
	return cobra.FixedCompletions(slices.Sorted(maps.Keys(table)), cobra.ShellCompDirectiveNoFileComp)
}

// completePolicies continues a list with the policies that are not yet in it.
func completePolicies(_ *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	listed := typed[:strings.LastIndex(typed, ",")+1]
	for _, policy := range slices.Sorted(maps.Keys(agents.Policies)) {
		if strings.HasPrefix(listed+policy, typed) && !slices.Contains(strings.Split(listed, ","), policy) {
			offers = append(offers, listed+policy)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// addCompletions goes by the names of flags and arguments, which mean the same in every command.
func addCompletions(root *cobra.Command) {
	byFlag := map[string]cobra.CompletionFunc{
		"policy": completeFrom(agents.Policies), "policies": completePolicies, "queue": completeFrom(batch.Disciplines), "out": completeFolders,
	}
	for _, c := range root.Commands() {
		if strings.Contains(c.Use, " SCENARIO") {
			c.ValidArgsFunction = completeScenario
		}
		for flag, complete := range byFlag {
			_ = c.RegisterFlagCompletionFunc(flag, complete) // fails for a command without the flag
		}
	}
}
