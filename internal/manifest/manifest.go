// Package manifest records how a folder of results came about, fully enough to make them again.
package manifest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/gridmarket-go/gridmarket/internal/cli"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
)

// Record is the content of manifest.json.
type Record struct {
	outdir.Listing
	Version string `json:"version"`
	// Command is run, compare or sweep. For run, Policies has one entry and Runs is 1.
	Command  string   `json:"command"`
	Policies []string `json:"policies"`
	// Runs is the number of replications that was asked for. They use the seeds from Seed upward.
	Runs int    `json:"runs"`
	Seed uint64 `json:"seed"`
	Vary []Axis `json:"vary,omitempty"`
	// Snapshot is the scenario. That of a sweep has the first value of each varied key.
	Snapshot json.RawMessage `json:"scenario"`
	Inputs   []Input         `json:"inputs"`

	// dir is the folder of results, to which the inputs' paths are relative.
	dir string
}

// Axis is a key that a sweep varies, and its values, as the user wrote them.
type Axis struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// New records a command whose results go into dir.
func New(dir, command string, policies []string, file *scenario.File) (*Record, error) {
	r := &Record{
		Listing: outdir.Listing{Program: outdir.Program, Format: outdir.Format}, Version: cli.Version(),
		Command: command, Policies: policies, Runs: file.Runs, Seed: file.Seed, Inputs: []Input{}, dir: dir,
	}
	if command == "run" {
		r.Runs = 1
	}
	var err error
	if r.Snapshot, err = file.Snapshot(); err != nil {
		return nil, err
	}
	return r, r.AddInputs(file)
}

// Load reads the manifest of a folder of results.
func Load(dir string) (*Record, error) {
	r, err := Read(dir, outdir.ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, input.Errorf(dir, 0, "has no %s; name the --out folder of a run, comparison or sweep that has finished", outdir.ManifestName)
	}
	return r, err
}

// Read reads a record that is kept in a folder of results under another name.
func Read(dir, name string) (*Record, error) {
	r, path := &Record{dir: dir}, filepath.Join(dir, name)
	if err := outdir.Read(path, r); err != nil {
		return nil, err
	}
	if r.Command == "" || len(r.Policies) == 0 {
		return nil, input.Errorf(path, 0, "does not say how the results were made; make them again with this version")
	}
	return r, nil
}

// Scenario returns the scenario as it was run. It fails if an input is missing or has changed.
func (r *Record) Scenario() (*scenario.File, error) {
	inputs := make([]scenario.Input, len(r.Inputs))
	found := map[[2]string]string{} // a file that several keys name is checked once
	for i, in := range r.Inputs {
		same := [2]string{in.Absolute, in.SHA256}
		if found[same] == "" {
			path, err := in.find(r.dir)
			if err != nil {
				return nil, err
			}
			found[same] = path
		}
		inputs[i] = in.Input
		inputs[i].Path = found[same]
	}
	return scenario.Restore(filepath.Join(r.dir, outdir.ManifestName), r.Snapshot, inputs)
}
