package manifest

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/outdir"
)

// Difference is a file that a second run did not make again as it is in the folder.
type Difference struct {
	File string `json:"file"`
	// How completes a sentence that begins with the file.
	How string `json:"how"`
}

// Differences compares the data files in the record's folder with those that a second run listed.
func (r *Record) Differences(again *Record, isData func(name string) bool) ([]Difference, error) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.Files)), maps.Keys(again.Files))
	slices.Sort(names)
	differences := []Difference{}
	for _, name := range slices.Compact(names) {
		if !isData(name) {
			continue
		}
		how, err := r.howDifferent(name, again.Files[name])
		if err != nil {
			return nil, err
		}
		if how != "" {
			differences = append(differences, Difference{name, how})
		}
	}
	return differences, nil
}

func (r *Record) howDifferent(name, fresh string) (string, error) {
	if fresh == "" {
		return "was not made again", nil
	}
	switch kept, err := outdir.Sum(filepath.Join(r.dir, name)); {
	case errors.Is(err, fs.ErrNotExist):
		return "is missing", nil
	case err != nil || kept == fresh:
		return "", err
	case r.Files[name] == fresh:
		return "differs, as it has been changed since it was written", nil
	}
	return "differs", nil
}
