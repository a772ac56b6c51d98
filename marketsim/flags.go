package marketsim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/agents/batch"
	"github.com/gridmarket-go/gridmarket/configs"
	"github.com/gridmarket-go/gridmarket/internal/guard"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
)

var scenarioHelp = "SCENARIO is a YAML file, a trace, or a built-in scenario: " + strings.Join(configs.Names(), ", ") + "."

func names[V any](table map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}

// oneScenario accepts a command's only argument.
func oneScenario(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("expected one SCENARIO, and got %d. %s", len(args), scenarioHelp)
	}
	return nil
}

// scenarioFlags are those of every command that simulates.
type scenarioFlags struct {
	output
	sets []string
	json bool
}

// shorthands are the flags that stand for one --set each.
var shorthands = []struct{ flag, key string }{{"policy", "policy"}, {"queue", "sites.*.queue"}, {"seed", "seed"}, {"runs", "runs"}}

func (s *scenarioFlags) register(c *cobra.Command) {
	flags := c.Flags()
	flags.StringArrayVar(&s.sets, "set", nil, "change a scenario's `KEY=VALUE`, such as market.threshold=2 or sites.0.count=64")
	flags.Uint64("seed", 0, "the random seed (default: the scenario's, or 1)")
	registerJSON(c, &s.json)
}

func registerJSON(c *cobra.Command, asJSON *bool) {
	c.Flags().BoolVar(asJSON, "json", false, "print JSON in place of the table")
}

// registerOutput adds the flags of the commands that can run any policy, and keep their results.
func (s *scenarioFlags) registerOutput(c *cobra.Command) {
	c.Flags().String("queue", "", "every site's `queue`: "+names(batch.Disciplines))
	s.registerFolder(c)
}

func registerRuns(c *cobra.Command) {
	c.Flags().Int("runs", 0, "the number of replications (default: the scenario's, or 10)")
}

// load reads the scenario with the flags and any further settings applied, and says how it was read.
func (s *scenarioFlags) load(c *cobra.Command, name string, further ...scenario.Setting) (*scenario.File, error) {
	var settings []scenario.Setting
	for _, argument := range s.sets {
		setting, err := scenario.ParseSetting(argument)
		if err != nil {
			return nil, err
		}
		settings = append(settings, setting)
	}
	for _, short := range shorthands {
		if f := c.Flags().Lookup(short.flag); f != nil && f.Changed {
			settings = append(settings, scenario.Setting{Flag: fmt.Sprintf("--%s %s", f.Name, f.Value), Key: short.key, Value: f.Value.String()})
		}
	}
	file, err := scenario.Load(name, append(settings, further...))
	if err != nil {
		return nil, err
	}
	for _, n := range notesOn(file) {
		note(c, n)
	}
	return file, nil
}

// notesOn says what the user should know of how a scenario was read.
func notesOn(file *scenario.File) (lines []string) {
	for i := range file.Workloads {
		if w := &file.Workloads[i]; w.Trace != nil {
			lines = append(lines, report.TraceUse(w))
		}
	}
	return append(lines, file.Notes...)
}

func note(c *cobra.Command, text string) { c.PrintErrln(terminal.Printable(text)) }

// noteIdleQueue says where --queue makes no difference.
func noteIdleQueue(c *cobra.Command, policies ...string) {
	idle := slices.DeleteFunc(slices.Clone(policies), func(name string) bool {
		policy := guard.Policy(name, agents.Policies[name], guard.Ignore)
		return policy.UsesQueues()
	})
	if c.Flags().Changed("queue") && len(idle) > 0 {
		note(c, "--queue has no effect under "+strings.Join(idle, ", ")+
			": jobs wait in the coordinator's book, not at a site. It applies under those that push jobs into sites, such as local.")
	}
}
