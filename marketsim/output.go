package marketsim

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
)

// reportFiles are what a report adds to the data files.
var reportFiles = []string{"report.html", "figures/", "tables/"}

func isData(name string) bool {
	return !slices.ContainsFunc(reportFiles, func(part string) bool { return strings.HasPrefix(name, part) })
}

// output says where a command's results go.
type output struct {
	// out is empty where they are only printed.
	out      string
	noReport bool
}

func (o *output) registerFolder(c *cobra.Command) {
	c.Flags().StringVar(&o.out, "out", "", "write the results into `DIR`")
	c.Flags().BoolVar(&o.noReport, "no-report", false, "write only the data files into --out")
}

// open checks that the data files and the report can be written. The caller must discard the folder.
func (o output) open(record *manifest.Record, files ...string) (*outdir.Folder, error) {
	if !o.noReport {
		files = append(files, reportFiles...)
	}
	folder, err := outdir.Open(o.out, files...)
	if err != nil {
		return nil, err
	}
	for _, in := range record.Inputs {
		if folder.Replaces(in.Absolute) {
			folder.Discard()
			return nil, input.Errorf(in.Name, 0, "is an input, and new results in %s would replace it; copy it elsewhere, or choose another --out", o.out)
		}
	}
	folder.Describe(record)
	return folder, nil
}

// openFor is open for a command on a single scenario.
func (o output) openFor(command string, policies []string, file *scenario.File, files ...string) (*outdir.Folder, error) {
	record, err := manifest.New(o.out, command, policies, file)
	if err != nil {
		return nil, err
	}
	return o.open(record, files...)
}
