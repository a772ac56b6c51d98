package sweep

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// Parts are the journals of one sweep, from several folders, that together have every trial.
type Parts struct {
	plan     *Plan
	journals *journals
}

// Gather reads the parts in some folders, and names any that is missing. The caller must call Close.
func Gather(dirs []string) (*Parts, error) {
	p := &Parts{}
	for _, dir := range dirs {
		if err := p.add(dir, dirs[0]); err != nil {
			p.Close()
			return nil, err
		}
	}
	if slices.Contains(p.journals.places, place{}) {
		defer p.Close()
		return nil, p.lacking()
	}
	return p, nil
}

func (p *Parts) add(dir, first string) error {
	plan, err := readPlan(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return input.Errorf(dir, 0, "has no %s; name the --out folders of a sweep's shards", planName)
	case err != nil:
		return err
	case p.plan == nil:
		p.plan, p.journals = plan, newJournals(plan)
	case plan.difference(p.plan) != "":
		return input.Errorf(dir, 0, "holds another sweep than %s: they differ in their %s", first, plan.difference(p.plan))
	}
	return p.journals.scan(dir)
}

// lacking names the shards with trials to do, in the finest split that was found.
func (p *Parts) lacking() error {
	n := 1
	for _, shard := range p.journals.shards {
		n = max(n, shard.N)
	}
	short := make([]bool, n)
	for trial := range p.journals.places {
		short[trial%n] = short[trial%n] || !p.journals.has(trial)
	}
	var faults []string
	for i := range short {
		if shard := (Shard{i + 1, n}); short[i] && slices.Contains(p.journals.shards, shard) {
			faults = append(faults, fmt.Sprintf("shard %s has not finished", shard))
		} else if short[i] {
			faults = append(faults, fmt.Sprintf("shard %s is missing", shard))
		}
	}
	const most = 20
	if len(faults) > most {
		faults = append(faults[:most], fmt.Sprintf("and so on for %d more", len(faults)-most))
	}
	return input.Errorf("", 0, "%s; run what is lacking, or name its folder too", strings.Join(faults, ", "))
}

// Plan returns the sweep's plan, for results that are to go into dir.
func (p *Parts) Plan(dir string) *Plan { return &Plan{Record: p.plan.For(dir), Points: p.plan.Points} }

// Close closes the journals.
func (p *Parts) Close() {
	if p.journals != nil {
		p.journals.close()
	}
}

// Take copies the trials that it lacks from the parts, so that its folder no longer depends on theirs.
func (s *Sweep) Take(p *Parts) error {
	for trial := range s.journals.places {
		if s.journals.has(trial) {
			continue
		}
		record, err := p.journals.read(trial)
		if err != nil {
			return err
		}
		if err := s.journals.add(trial, record); err != nil {
			return err
		}
	}
	return s.journals.sync()
}
