// Package scenario reads scenario files, and turns a fault in one into a message with its line.
package scenario

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/gridmarket-go/gridmarket/configs"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/suggest"
	"github.com/gridmarket-go/gridmarket/internal/trace"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// File is a scenario that has been read and checked.
type File struct {
	*sim.Scenario
	// Notes are what the user should know of how it was read.
	Notes []string
	// Inputs are the other files that it was read from.
	Inputs []Input

	root *node
	// folder is what the paths in it are relative to.
	folder string
	traces map[string]*workload.Trace
	// recorded says where the inputs of a restored scenario are now.
	recorded []Input
	// untyped is the path of a trace whose jobs' types are ignored.
	untyped string
}

// Load reads a YAML file, the built-in scenario of that name, or a trace, and applies the settings.
func Load(name string, settings []Setting) (*File, error) {
	f := &File{Scenario: sim.NewScenario(), folder: filepath.Dir(name), traces: map[string]*workload.Trace{}}
	f.Name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	var err error
	if f.root, err = f.readTree(name); err != nil {
		return nil, err
	}
	return f, f.resolve(settings)
}

// With returns a copy with further settings applied. It shares the traces that have been read.
func (f *File) With(settings []Setting) (*File, error) {
	changed := &File{Scenario: sim.NewScenario(), root: f.root.clone(), folder: f.folder, traces: f.traces, recorded: f.recorded, untyped: f.untyped}
	changed.Name = f.Name
	return changed, changed.resolve(settings)
}

func (f *File) resolve(settings []Setting) (err error) {
	for _, s := range settings {
		if err := s.apply(f.root); err != nil {
			return err
		}
	}
	if f.decode(value{node: f.root, err: &err}); err != nil {
		return err
	}
	return f.Locate(f.Validate())
}

// Locate adds the file and line to a *sim.ScenarioError, and returns any other error as it is.
func (f *File) Locate(err error) error {
	fault, ok := errors.AsType[*sim.ScenarioError](err)
	if !ok {
		return err
	}
	n := f.root.nearest(fault.Key)
	return &input.Error{Where: n.where, Line: n.line, Err: fault}
}

// Kind is what a file holds.
type Kind uint8

// The kinds of file.
const (
	Scenario Kind = iota
	Trace
	Topology
)

// KindOf goes by a file's name. Traces have names of all sorts, so any other file is taken for one.
func KindOf(name string) Kind {
	switch {
	case IsYAML(name) || namesNoFile(name):
		return Scenario
	case extension(name) == ".graphml" || extension(name) == ".xml":
		return Topology
	}
	return Trace
}

// IsYAML reports whether a file of this name is read as a scenario.
func IsYAML(name string) bool { return extension(name) == ".yaml" || extension(name) == ".yml" }

func extension(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// namesNoFile reports whether name is a plain word that can only mean a built-in scenario.
func namesNoFile(name string) bool {
	info, err := os.Stat(name)
	return (err != nil || info.IsDir()) && filepath.Base(name) == name && filepath.Ext(name) == ""
}

func (f *File) readTree(name string) (*node, error) {
	switch kind := KindOf(name); {
	case kind == Trace:
		return f.wrapTrace(name)
	case kind == Topology:
		return nil, input.Errorf(name, 0, "a topology has no jobs to run; name it in a scenario, as network: {file: %s}", filepath.Base(name))
	case namesNoFile(name):
		text, builtIn := configs.Read(name)
		if !builtIn {
			return nil, input.Errorf(name, 0, "no such file or built-in scenario; %s", suggest.Hint(name, configs.Names()))
		}
		return parseTree(name, text)
	}
	text, err := input.Read(name, maxBytes)
	if err != nil {
		return nil, err
	}
	return parseTree(name, string(text))
}

// wrapTrace makes the scenario that a trace alone stands for: one site, as large as its machine.
func (f *File) wrapTrace(path string) (*node, error) {
	t, err := f.trace(path)
	if err != nil {
		return nil, err
	}
	cores := t.Cores
	if cores == 0 {
		cores = 1
		for _, r := range t.Records {
			cores = max(cores, r.Cores)
		}
		f.Notes = append(f.Notes, fmt.Sprintf("%s: the file does not say how large its machine is, so the site gets the %s of its widest job; "+
			"change that with --set sites.0.resources.0.cores=N", t.Name, english.Plural(cores, "core", "")))
	}
	f.Name = t.Name
	root, err := parseTree(path, "{sites: [{name: site, resources: [{cores: "+strconv.Itoa(cores)+"}]}], workloads: [{trace: x}]}")
	if err != nil {
		return nil, err
	}
	root.nearest("workloads.0.trace").text = filepath.Base(path)
	root.forgetLines()
	if slices.ContainsFunc(t.Records, func(r workload.Record) bool { return r.GPUs > 0 }) {
		f.Notes = append(f.Notes, t.Name+": some jobs use GPUs, which the site has no limit on; set one with --set sites.0.resources.0.gpus=N")
		err = Setting{path, "sites.0.resources.0.gpus", strconv.Itoa(sim.MaxCores)}.apply(root)
	}
	if slices.ContainsFunc(t.Records, func(r workload.Record) bool { return r.Type != "" }) {
		f.Notes = append(f.Notes, t.Name+": jobs' types are ignored, as a trace alone stands for one machine")
		f.untyped = filepath.Clean(path)
		ignoreTypes(t)
	}
	return root, err
}

func ignoreTypes(t *workload.Trace) {
	for i := range t.Records {
		t.Records[i].Type = ""
	}
}

// path resolves a file name: against the scenario's folder, or the current one if it came from a flag.
// It notes the file among the inputs.
func (f *File) path(v value) string {
	in := Input{Key: v.path, Name: v.string(), Path: v.text}
	if i := slices.IndexFunc(f.recorded, func(r Input) bool { return r.Key == in.Key && r.Name == in.Name }); i >= 0 {
		in.Path = f.recorded[i].Path
	} else if !filepath.IsAbs(in.Name) && v.where == f.root.where {
		in.Path = filepath.Join(f.folder, in.Name)
	}
	in.Untyped = filepath.Clean(in.Path) == f.untyped
	f.Inputs = append(f.Inputs, in)
	return in.Path
}

func (f *File) readTrace(v value) *workload.Trace {
	t, err := f.trace(f.path(v))
	v.checkFile(err)
	return t
}

func (f *File) trace(path string) (t *workload.Trace, err error) {
	key := filepath.Clean(path)
	if f.traces[key] == nil {
		if f.traces[key], err = trace.Read(path); err == nil {
			f.note(f.traces[key].Name, f.traces[key].Notes)
			if key == f.untyped {
				ignoreTypes(f.traces[key])
			}
		}
	}
	return f.traces[key], err
}

func (f *File) note(subject string, notes []string) {
	for _, n := range notes {
		f.Notes = append(f.Notes, subject+": "+n)
	}
}
