// Package request turns a command, as a user would type it on their own machine, into a job that
// means the same on a worker: it finds the program, the files to stage and the paths to share.
package request

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gridmarket-go/gridmarket/internal/grid/bundle"
	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/internal/grid/work"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Request is a submission with the files that go with it.
type Request struct {
	portal.Submission
	Inputs []bundle.Source
	// Remarks tell of what will not be as it is here.
	Remarks []string
	// bins go first in the job's PATH. folders must exist for what it writes, and are staged from empty.
	bins, folders []string
	empty         string
}

// Close removes what was made for the inputs.
func (r *Request) Close() { os.Remove(r.empty) }

func bad(format string, args ...any) error { return input.Errorf("", 0, format, args...) }

// Resolve completes a submission whose Command and Env are as typed in the current folder. It stages
// the named inputs too, and nothing that would bring one of the private folders with it.
func Resolve(typed portal.Submission, inputs, private []string) (*Request, error) {
	r := &Request{Submission: typed}
	r.Command, r.Env = slices.Clone(typed.Command), nil
	for _, variable := range typed.Env {
		if !strings.Contains(variable, "=") {
			value, set := os.LookupEnv(variable)
			if !set {
				return nil, bad("--env %s: that variable is not set here; write %[1]s=VALUE", variable)
			}
			variable += "=" + value
		}
		r.Env = append(r.Env, variable)
	}
	for _, path := range inputs {
		if _, err := os.Stat(path); err != nil {
			return nil, bad("--input %s: %w", path, errors.Unwrap(err))
		}
		r.stage(path)
	}
	if err := r.findProgram(); err != nil {
		return nil, err
	}
	for _, argument := range r.Command[1:] {
		if err := r.follow(argument); err != nil {
			return nil, err
		}
	}
	if r.gatherPaths(); len(r.bins) > 0 {
		r.Env = slices.Insert(r.Env, 0, "PATH="+strings.Join(append(r.bins, work.PathFor(r.Command[0])), ":"))
	}
	for _, text := range slices.Concat(r.Command, r.Env, r.Paths, r.Outputs) {
		if !utf8.ValidString(text) {
			return nil, bad("%q is not UTF-8 text, as a job's arguments and variables must be; pass it in a file", text)
		}
	}
	if err := r.keepPrivate(private); err != nil {
		return nil, err
	}
	return r, r.stageFolders()
}

// gatherPaths names the folder in place of many of its files, as a glob gives them.
func (r *Request) gatherPaths() {
	const many = 4
	r.Paths = slices.Compact(slices.Sorted(slices.Values(r.Paths)))
	for depth := deepest(r.Paths); depth > 1 && len(r.Paths) > many; depth-- {
		siblings := map[string]int{}
		for _, path := range r.Paths {
			siblings[filepath.Dir(path)]++
		}
		for i, path := range r.Paths {
			if parent := filepath.Dir(path); strings.Count(path, "/") == depth && (siblings[parent] > many || len(r.Paths) > work.MostPaths) {
				r.Paths[i] = parent
			}
		}
		r.Paths = slices.Compact(slices.Sorted(slices.Values(r.Paths)))
	}
}

func deepest(paths []string) (depth int) {
	for _, path := range paths {
		depth = max(depth, strings.Count(path, "/"))
	}
	return depth
}

func (r *Request) stageFolders() (err error) {
	for _, folder := range r.folders {
		if slices.ContainsFunc(r.Inputs, func(s bundle.Source) bool {
			return s.Name == "." || market.Within(folder, []string{s.Name}) || market.Within(s.Name, []string{folder})
		}) {
			continue
		}
		if r.empty == "" {
			if r.empty, err = os.MkdirTemp("", "market-grid"); err != nil {
				return err
			}
		}
		r.Inputs = append(r.Inputs, bundle.Source{Path: r.empty, Name: folder})
	}
	return nil
}

// relative returns a path as seen from the current folder, if it lies within that.
func relative(path string) (string, bool) {
	here, _ := os.Getwd()
	whole, _ := filepath.Abs(path)
	name, err := filepath.Rel(here, whole)
	return name, err == nil && filepath.IsLocal(name)
}

// stage keeps the place of what lies in the current folder, and puts anything else at the top.
func (r *Request) stage(path string) {
	name, within := relative(path)
	if !within {
		whole, _ := filepath.Abs(path)
		name = filepath.Base(whole)
	}
	r.Inputs = append(r.Inputs, bundle.Source{Path: filepath.Clean(path), Name: name})
}

// share has the job wait for a worker that has this path and what it leads to.
func (r *Request) share(path string) {
	target, _ := filepath.EvalSymlinks(path)
	for _, p := range []string{filepath.Clean(path), target} {
		if p != "" && p != "/" && !market.Within(p, jail.SystemPaths) && !market.Within(p, []string{"/dev", "/proc", "/sys"}) {
			r.Paths = append(r.Paths, p)
		}
	}
}

// follow looks at what an argument, or the value in a --name=value, names here.
func (r *Request) follow(argument string) error {
	if _, value, ok := strings.Cut(argument, "="); ok && !exists(argument) {
		argument = value
	}
	switch parent := filepath.Dir(argument); {
	case filepath.IsAbs(argument) && exists(argument):
		if name, within := relative(argument); within && len(r.Remarks) < 3 {
			r.Remarks = append(r.Remarks, fmt.Sprintf("%s needs a worker that shares it. To have it staged instead, write %s.", argument, name))
		}
		r.share(argument)
	case filepath.IsAbs(argument) && exists(parent) && !strings.ContainsAny(argument, " \n"): // a file to be written
		r.share(parent)
	case argument == "." || argument == "./":
		if !slices.ContainsFunc(r.Inputs, func(s bundle.Source) bool { return s.Name == "." }) {
			r.Remarks = append(r.Remarks, "For the job, . holds only what is staged. To stage all of this folder, add --input .")
		}
	case !exists(argument) && filepath.IsLocal(argument) && parent != "." && exists(parent): // likewise
		r.folders = append(r.folders, parent)
	case !exists(argument) && strings.HasPrefix(argument, "../") && exists(parent):
		return bad("%s lies outside the current folder, so the job could not write it; name a path within this folder, "+
			"or an absolute one on a share", argument)
	case !exists(argument) || filepath.Clean(argument) == "..":
	case filepath.IsLocal(argument):
		r.stage(argument)
	default:
		return bad("%s lies outside the current folder, so the job would not find it; stage it with --input and call it %s, "+
			"or give its absolute path on a share", argument, filepath.Base(argument))
	}
	return nil
}

func (r *Request) keepPrivate(private []string) error {
	resolved := func(path string) string {
		path, _ = filepath.Abs(path)
		path, _ = filepath.EvalSymlinks(path)
		return path
	}
	for _, folder := range private {
		folder = resolved(folder)
		for _, source := range r.Inputs {
			if folder != "" && market.Within(folder, []string{resolved(source.Path)}) {
				return bad("staging %s would send your login, in %s, to a worker; name the inputs one by one", source.Path, folder)
			}
		}
	}
	return nil
}
