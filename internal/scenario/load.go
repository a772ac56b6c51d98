// Package scenario reads scenario files, and turns a fault in one into a message with its line.
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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

	root *node
	// folder is what the paths in it are relative to.
	folder string
	traces map[string]*workload.Trace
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

func (f *File) readTree(name string) (*node, error) {
	info, err := os.Stat(name)
	if text, builtIn := configs.Read(name); builtIn && (err != nil || info.IsDir()) {
		return parseTree(name, text)
	}
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(name) == name && filepath.Ext(name) == "" {
		return nil, input.Errorf(name, 0, "no such file or built-in scenario; %s", suggest.Hint(name, configs.Names()))
	}
	if !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))) {
		return f.wrapTrace(name)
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
		f.Notes = append(f.Notes, fmt.Sprintf("%s does not say how large its machine is, so the site gets the %d cores of its widest job; "+
			"change that with --set sites.0.resources.0.cores=N", path, cores))
	}
	f.Name = t.Name
	root, err := parseTree(path, "{sites: [{name: site, resources: [{cores: "+strconv.Itoa(cores)+"}]}], workloads: [{trace: x}]}")
	if err == nil {
		root.nearest("workloads.0.trace").text = filepath.Base(path)
		root.forgetLines()
	}
	return root, err
}

// path resolves a file name: against the scenario's folder, or the current one if it came from a flag.
func (f *File) path(v value) string {
	if name := v.string(); filepath.IsAbs(name) || v.where != f.root.where {
		return name
	}
	return filepath.Join(f.folder, v.text)
}

func (f *File) readTrace(v value) *workload.Trace {
	t, err := f.trace(f.path(v))
	if fault, ok := errors.AsType[*input.Error](err); ok && fault.Line > 0 && *v.err == nil {
		*v.err = err // the line in the trace says more than the one that names it
	}
	v.check(err)
	return t
}

func (f *File) trace(path string) (t *workload.Trace, err error) {
	key := filepath.Clean(path)
	if f.traces[key] == nil {
		f.traces[key], err = trace.Read(path)
	}
	return f.traces[key], err
}
