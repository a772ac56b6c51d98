package marketsim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/cli"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/sim"
)

type explainFlags struct {
	policy    string
	all, json bool
}

func explainCommand() *cobra.Command {
	var flags explainFlags
	c := &cobra.Command{
		Use:   "explain DIR JOB",
		Short: "Say why a job ran where, when and at what price",
		Long: "Run the scenario of a result folder again and follow one job. JOB is a job_id from its jobs.csv,\n" +
			"or WORKLOAD!ID where several workloads have that id.",
		Example: "  market-sim run reacciun2 --out results\n  market-sim explain results 42",
		Args:    cobra.ExactArgs(2),
		RunE:    func(c *cobra.Command, args []string) error { return flags.explain(c, args[0], args[1]) },
	}
	c.Flags().StringVar(&flags.policy, "policy", "", "for a comparison, the `policy` whose first run to follow (default: the first)")
	c.Flags().BoolVar(&flags.all, "all", false, "show every message, however many")
	c.Flags().BoolVar(&flags.json, "json", false, "print JSON in place of the text")
	return c
}

func (f *explainFlags) explain(c *cobra.Command, dir, job string) error {
	record, err := manifest.Load(dir)
	if err != nil {
		return err
	}
	policy := cmp.Or(strings.ToLower(f.policy), record.Policies[0])
	switch {
	case record.Command == "sweep":
		return input.Errorf(dir, 0, "holds a sweep, which keeps no jobs; run the point that you want with run --set and --out, and explain that")
	case !slices.Contains(record.Policies, policy):
		return input.Errorf("--policy "+f.policy, 0, "%s has results only for %s", dir, strings.Join(record.Policies, ", "))
	case record.Command == "compare":
		dir = filepath.Join(dir, policy)
	}
	file, err := record.Scenario()
	if err != nil {
		return err
	}
	file.Policy = policy
	advance, done := showProgress()
	story, err := sim.Explain(c.Context(), file.Scenario, job, advance)
	if done(); errors.Is(err, sim.ErrUnknownJob) {
		return &input.Error{Err: err}
	} else if err != nil {
		return file.Locate(err)
	}
	receipt := report.NewReceipt(story, file.Scenario)
	if same, err := isSummaryOf(filepath.Join(dir, "summary.json"), story.Result); err != nil {
		return err
	} else if !same {
		note(c, fmt.Sprintf("Running again does not give the results in %s, so this is only what its jobs.csv holds. It was made by version %s, and this is %s.",
			dir, record.Version, cli.Version()))
		if receipt, err = storedReceipt(filepath.Join(dir, "jobs.csv"), receipt.Workload, receipt.Job); err != nil {
			return err
		}
	}
	if f.json {
		return terminal.JSON(c.OutOrStdout(), receipt)
	}
	return receipt.Write(c.OutOrStdout(), f.all)
}

// isSummaryOf makes sure that the run being explained is the one on disk.
func isSummaryOf(path string, result *sim.Result) (bool, error) {
	stored, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	again, err := json.Marshal(&result.Summary)
	if err != nil {
		return false, err
	}
	var was, is any
	return json.Unmarshal(stored, &was) == nil && json.Unmarshal(again, &is) == nil && stillHolds(was, is), nil
}

// stillHolds compares two JSON values, but for the keys that a later release has added.
func stillHolds(was, is any) bool {
	switch was := was.(type) {
	case map[string]any:
		now, _ := is.(map[string]any)
		for key, value := range was {
			if !stillHolds(value, now[key]) {
				return false
			}
		}
		return true
	case []any:
		now, _ := is.([]any)
		return slices.EqualFunc(was, now, stillHolds)
	}
	return was == is
}

func storedReceipt(path, workload, job string) (*report.Receipt, error) {
	jobs, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer jobs.Close()
	receipt, err := report.StoredReceipt(jobs, workload, job)
	if err != nil {
		return nil, &input.Error{Where: path, Err: err}
	}
	return receipt, nil
}
