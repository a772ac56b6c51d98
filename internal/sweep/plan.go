package sweep

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/manifest"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/report"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

// Plan is all that there is to know of a sweep before it runs. It is kept beside the journals, so
// that they can be merged where the inputs are not to hand.
type Plan struct {
	*manifest.Record
	// Points have comparisons without figures.
	Points []report.SweepPoint `json:"points"`

	// files has each point's scenario. It is nil in a plan that was read back.
	files []*scenario.File
}

// NewPlan checks every point of a sweep whose results are to go into dir. The scenario has the
// Settings of the first point.
func NewPlan(ctx context.Context, dir string, first *scenario.File, axes []manifest.Axis, policies []string) (*Plan, error) {
	points, err := countPoints(axes)
	if err != nil {
		return nil, err
	}
	p := &Plan{}
	if p.Record, err = manifest.New(dir, "sweep", policies, first); err != nil {
		return nil, err
	}
	p.Vary = axes
	for point := range points {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := p.add(first, Settings(axes, point)); err != nil {
			return nil, err
		}
	}
	if p.trials() > maxTrials {
		return nil, input.Errorf("", 0, "the points have %d replications in all, and the limit is %d; use fewer values or --runs", p.trials(), maxTrials)
	}
	return p, nil
}

func (p *Plan) add(first *scenario.File, settings []scenario.Setting) error {
	var values []string
	for _, s := range settings {
		values = append(values, s.Value)
	}
	file, err := first.With(settings)
	if err == nil {
		_, err = file.Outline() // some faults show only once the jobs are drawn
		err = file.Locate(err)
	}
	if err != nil {
		return fmt.Errorf("%w (at the point %s)", err, report.NamePoint(p.keys(), values))
	}
	p.files = append(p.files, file)
	p.Points = append(p.Points, report.SweepPoint{Values: values, Comparison: sim.NewComparison(file.Scenario, p.Policies)})
	return p.AddInputs(file)
}

// Scenarios returns that of each point.
func (p *Plan) Scenarios() []*scenario.File { return p.files }

func (p *Plan) keys() (keys []string) {
	for _, axis := range p.Vary {
		keys = append(keys, axis.Key)
	}
	return keys
}

func (p *Plan) trials() (n int) {
	for _, point := range p.Points {
		n += point.Comparison.Runs
	}
	return n
}

func readPlan(dir string) (*Plan, error) {
	record, err := manifest.Read(dir, planName)
	if err != nil {
		return nil, err
	}
	var rest struct {
		outdir.Listing
		Points []report.SweepPoint
	}
	path := filepath.Join(dir, planName)
	if err := outdir.Read(path, &rest); err != nil {
		return nil, err
	}
	p := &Plan{Record: record, Points: rest.Points}
	if len(p.Points) == 0 || slices.ContainsFunc(p.Points, func(point report.SweepPoint) bool {
		c := point.Comparison
		return c == nil || c.Runs < 1 || c.Runs > sim.MaxRuns || len(point.Values) != len(p.Vary)
	}) || p.trials() > maxTrials {
		return nil, input.Errorf(path, 0, "is damaged; run the sweep again into another folder")
	}
	return p, nil
}

// trait is one of the things that decide a sweep's results. Where its files lie is none.
type trait struct {
	name  string
	value any
}

func (t trait) text() []byte {
	text, _ := json.Marshal(t.value) // strings and numbers, or JSON that has been parsed
	return text
}

func (p *Plan) traits() []trait {
	var sums []string
	for _, in := range p.Inputs {
		sums = append(sums, in.SHA256)
	}
	return []trait{
		{"varied keys or values", p.Vary}, {"policies", p.Policies}, {"number of runs", p.Runs}, {"seed", p.Seed},
		{"scenario", p.Snapshot}, {"input files", sums}, {"version of " + outdir.Program, p.Version}, {"points", p.Points},
	}
}

// difference names the first trait in which two plans differ, if any.
func (p *Plan) difference(other *Plan) string {
	theirs := other.traits()
	for i, t := range p.traits() {
		if !bytes.Equal(t.text(), theirs[i].text()) {
			return t.name
		}
	}
	return ""
}

// fingerprint starts the checksum of each record, so that one from another sweep never passes.
func (p *Plan) fingerprint() (sum uint32) {
	for _, t := range p.traits() {
		sum = crc32.Update(sum, crc32.IEEETable, t.text())
	}
	return sum
}
