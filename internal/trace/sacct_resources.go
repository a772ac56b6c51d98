package trace

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// readResources takes what a job asked for, or else what it was given.
func (s *sacctReader) readResources(r *row) {
	if r.cores = s.value(s.roles[roleCores], s.slurmCount); r.cores <= 0 {
		r.cores = s.tracked("cpu", s.slurmCount)
	}
	nodes := s.value(s.nodes, s.nodeCount)
	if nodes <= 0 {
		nodes = max(s.tracked("node", s.slurmCount), 1)
	}
	if r.memory = s.tracked("mem", s.slurmSize); r.memory <= 0 {
		r.memory = s.value(s.roles[roleMemory], func(text string, unit float64) (float64, error) {
			// Before Slurm 21.08, a final c or n says per CPU or per node.
			amount := strings.TrimRight(text, "cnCN?")
			x, err := s.slurmSize(amount, unit)
			switch strings.ToLower(text[len(amount):]) {
			case "c":
				x *= r.cores
			case "n":
				x *= nodes
			}
			return x, err
		})
	}
	if r.gpus = s.tracked("gres/gpu", s.slurmCount); r.gpus <= 0 {
		r.gpus = s.genericGPUs(s.gres, nodes)
	}
	if r.gpus <= 0 {
		r.gpus = s.genericGPUs(s.allocatedGRES, 1)
	}
}

// tracked reads one resource of a TRES list such as cpu=4,mem=8G,gres/gpu=2,gres/gpu:a100=2.
// The entries with a type repeat the one without, so they count only in its absence.
func (s *sacctReader) tracked(name string, read func(string, float64) (float64, error)) float64 {
	return s.value(s.tres, func(list string, _ float64) (typed float64, _ error) {
		for entry := range strings.SplitSeq(list, ",") {
			key, amount, ok := strings.Cut(strings.TrimSpace(entry), "=")
			if !ok {
				return 0, errors.New("is not a list of resources, such as cpu=4,mem=8G")
			}
			if key, _, hasType := strings.Cut(key, ":"); strings.EqualFold(key, name) {
				x, err := read(amount, 0)
				if err != nil || !hasType {
					return x, err
				}
				typed += x
			}
		}
		return typed, nil
	})
}

// genericGPUs reads the GRES lists of Slurm before 20.11, such as gpu:a100:2, which count per node.
func (s *sacctReader) genericGPUs(columns []column, nodes float64) float64 {
	return s.value(columns, func(list string, _ float64) (total float64, _ error) {
		for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
			entry, _, _ = strings.Cut(entry, "(")
			parts := strings.FieldsFunc(entry, func(c rune) bool { return c == ':' || c == '=' || c == '/' })
			if !slices.Contains(parts, "gpu") {
				continue
			}
			count, ok := plainNumber(parts[len(parts)-1])
			if !ok {
				count = 1
			}
			if parts[0] != "per_job" {
				count *= nodes
			}
			total += count
		}
		return total, nil
	})
}

var slurmPrefixes = map[string]float64{"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "p": 1 << 50}

// scaled reads a number with one of Slurm's prefixes, which are powers of 1024.
func (s *sacctReader) scaled(text string, unit float64) (float64, error) {
	digits, prefix := cutUnit(text)
	if prefix == "" {
		x, err := s.number(digits)
		return x * unit, err
	}
	// Slurm wrote this point itself, whatever a spreadsheet made of the cells that are just numbers.
	x, ok := plainNumber(strings.Replace(digits, ",", ".", 1))
	if unit = slurmPrefixes[strings.TrimRight(prefix, "ib")]; !ok || unit == 0 {
		return 0, errors.New("is not an amount, such as 16, 500M or 4G")
	}
	return math.Round(x * unit), nil
}

// slurmCount reads counts, which sacct shortens too: 2048 CPUs are 2K.
func (s *sacctReader) slurmCount(text string, _ float64) (float64, error) { return s.scaled(text, 1) }

func (s *sacctReader) slurmSize(text string, unit float64) (float64, error) {
	if unit == 0 {
		unit = 1 << 20
	}
	return s.scaled(text, unit)
}

// nodeCount takes the least of a range, as a job that is still waiting may give.
func (s *sacctReader) nodeCount(text string, _ float64) (float64, error) {
	if least, _, isRange := strings.Cut(text, "-"); isRange && least != "" {
		text = least
	}
	return s.scaled(text, 1)
}
