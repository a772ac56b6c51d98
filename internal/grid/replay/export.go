package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/terminal"
	"github.com/gridmarket-go/gridmarket/portal"
)

const (
	scenarioName = "scenario.yaml"
	traceName    = "trace.csv"
	// sumsName holds the checksums by which the next export knows the files for its own. A manifest of
	// market-sim's would not do: a run with the same --out would take them for its old results.
	sumsName = ".export.json"
)

// Export says what was written.
type Export struct {
	// Scenario and Trace are paths.
	Scenario string   `json:"scenario"`
	Trace    string   `json:"trace"`
	Tasks    int      `json:"tasks"`
	Workers  int      `json:"workers"`
	LeftOut  []string `json:"left_out"`

	retried, cancelled int
}

// ErrNoRuns reports a history with nothing to replay.
var ErrNoRuns = errors.New("no job has run to its end on this hub's workers in that time, so there is nothing to replay")

// Write exports into a folder the jobs that were submitted since a time, which may be zero. It replaces
// only the files of an earlier export that have not been changed since.
func Write(ctx context.Context, hub *portal.Client, since time.Time, folder string) (*Export, error) {
	if err := mayReplace(folder); err != nil {
		return nil, err
	}
	if _, err := os.Stat(folder); err != nil {
		defer os.Remove(folder) // which it does only if the export failed
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, &input.Error{Where: "--out", Err: err}
	}
	drafts, err := os.MkdirTemp(folder, ".export-")
	if err != nil {
		return nil, &input.Error{Where: "--out", Err: err}
	}
	defer os.RemoveAll(drafts)
	e := &Export{Scenario: filepath.Join(folder, scenarioName), Trace: filepath.Join(folder, traceName)}
	if err := e.draft(ctx, hub, since, drafts); err != nil {
		return nil, err
	}
	return e, publish(drafts, folder)
}

func (e *Export) draft(ctx context.Context, hub *portal.Client, since time.Time, folder string) error {
	file, err := os.Create(filepath.Join(folder, traceName))
	if err != nil {
		return err
	}
	trace := newTraceWriter(file, e)
	history, err := hub.History(ctx, since, trace.write)
	if err := errors.Join(err, trace.flush(), file.Close()); err != nil {
		return err
	}
	if e.Tasks == 0 && history.Abroad > 0 {
		return fmt.Errorf("%w; %s ran at other hubs, whose workers a replay does not have", ErrNoRuns, terminal.Count(history.Abroad, "task"))
	} else if e.Tasks == 0 {
		return ErrNoRuns
	}
	e.Workers, e.LeftOut = len(history.Nodes), e.omissions(history, !since.IsZero())
	return os.WriteFile(filepath.Join(folder, scenarioName), []byte(scenario(history, e.LeftOut)), 0o666)
}

type sums struct {
	Files map[string]string `json:"exported"`
}

func mayReplace(folder string) error {
	var earlier sums
	text, _ := os.ReadFile(filepath.Join(folder, sumsName))
	_ = json.Unmarshal(text, &earlier) // without them, no file is ours
	for _, name := range []string{scenarioName, traceName, sumsName} {
		path := filepath.Join(folder, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return &input.Error{Where: "--out", Err: err}
		}
		ours := info.Mode().IsRegular() && earlier.Files != nil
		if ours && name != sumsName {
			sum, err := outdir.Sum(path)
			ours = err == nil && sum == earlier.Files[name]
		}
		if !ours {
			return input.Errorf(path, 0, "exists, and export did not write it or it has been changed since; move it, or choose another --out")
		}
	}
	return nil
}

func publish(drafts, folder string) error {
	written := sums{map[string]string{}}
	for _, name := range []string{scenarioName, traceName} {
		var err error
		if written.Files[name], err = outdir.Sum(filepath.Join(drafts, name)); err != nil {
			return err
		}
	}
	text, _ := json.Marshal(written) // strings always can be
	if err := errors.Join(os.WriteFile(filepath.Join(drafts, sumsName), text, 0o666), mayReplace(folder)); err != nil {
		return err
	}
	for _, name := range []string{traceName, scenarioName, sumsName} {
		if err := os.Rename(filepath.Join(drafts, name), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}
