package main

import (
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
)

// reportFiles are what a report adds to the data files.
var reportFiles = []string{"report.html", "figures/", "tables/"}

// output says where a command's results go.
type output struct {
	// out is empty where they are only printed.
	out      string
	noReport bool
}

// open checks that the data files and the report can be written. The caller must discard the folder.
func (o output) open(record *manifest.Record, files ...string) (*outdir.Folder, error) {
	if !o.noReport {
		files = append(files, reportFiles...)
	}
	folder, err := outdir.Open(o.out, files...)
	if err == nil {
		folder.Describe(record)
	}
	return folder, err
}

// openFor is open for a command on a single scenario.
func (o output) openFor(command string, policies []string, file *scenario.File, files ...string) (*outdir.Folder, error) {
	record, err := manifest.New(o.out, command, policies, file)
	if err != nil {
		return nil, err
	}
	return o.open(record, files...)
}
