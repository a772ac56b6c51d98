package manifest

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
)

// Input is a file that the results depend on. Its Path is relative to their folder, with slashes.
type Input struct {
	scenario.Input
	Absolute string `json:"absolute_path"`
	// SHA256 is empty for a pipe, which cannot be read twice.
	SHA256 string `json:"sha256"`
}

// AddInputs records those of a scenario's inputs that are new.
func (r *Record) AddInputs(file *scenario.File) error {
	for _, used := range file.Inputs {
		if slices.ContainsFunc(r.Inputs, func(in Input) bool { return in.Key == used.Key && in.Name == used.Name }) {
			continue
		}
		in := Input{Input: used}
		in.place(used.Path, r.dir)
		if i := slices.IndexFunc(r.Inputs, func(other Input) bool { return other.Absolute == in.Absolute }); i >= 0 {
			in.SHA256 = r.Inputs[i].SHA256
		} else if isRegular(used.Path) {
			var err error
			if in.SHA256, err = outdir.Sum(used.Path); err != nil {
				return err
			}
		}
		r.Inputs = append(r.Inputs, in)
	}
	return nil
}

// For returns a copy of the record that is to be kept in another folder.
func (r *Record) For(dir string) *Record {
	moved := *r
	moved.dir, moved.Inputs = dir, slices.Clone(r.Inputs)
	for i := range moved.Inputs {
		in := &moved.Inputs[i]
		found, _ := in.find(r.dir) // one that is not here keeps its last known place
		in.place(cmp.Or(found, in.Absolute), dir)
	}
	return &moved
}

func (in *Input) place(file, dir string) {
	in.Absolute = absolute(file)
	relative, _ := filepath.Rel(absolute(dir), in.Absolute) // there is none between two drives
	in.Path = filepath.ToSlash(cmp.Or(relative, in.Absolute))
}

func absolute(file string) string {
	full, _ := filepath.Abs(file) // fails only if the current folder is gone
	return cmp.Or(full, file)
}

func isRegular(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// find looks for the file with the recorded sum: where it lay in relation to the results, where it
// was, in their folder, and in the current one.
func (in *Input) find(dir string) (string, error) {
	if in.SHA256 == "" {
		return "", input.Errorf(in.Name, 0, "was a pipe, which cannot be read again; save it as a file, and make the results from that")
	}
	name, changed := path.Base(in.Path), ""
	for _, place := range []string{filepath.Join(dir, in.Path), filepath.Join(absolute(dir), in.Path), in.Absolute, filepath.Join(dir, name), name} {
		if !isRegular(place) {
			continue
		}
		sum, err := outdir.Sum(place)
		if err != nil {
			return "", &input.Error{Err: err}
		}
		if sum == in.SHA256 {
			return place, nil
		}
		changed = cmp.Or(changed, place)
	}
	if changed != "" {
		return "", input.Errorf(changed, 0, "has changed since the results in %s were made (its SHA-256 was %.12s...); put the original back, or into that folder", dir, in.SHA256)
	}
	return "", input.Errorf(filepath.Join(dir, in.Path), 0, "is missing, and the results in %s were made from it; put it back, or into that folder", dir)
}
