// Package request turns a command, as a user would type it on their own machine, into a job that
// means the same on a worker: it finds the program, the files to stage and the paths to share.
package request

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"os/exec"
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
}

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
	for _, text := range slices.Concat(r.Command, r.Env, r.Paths, r.Outputs) {
		if !utf8.ValidString(text) {
			return nil, bad("%q is not UTF-8 text, as a job's arguments and variables must be; pass it in a file", text)
		}
	}
	return r, r.keepPrivate(private)
}

// stage keeps the place of what lies in the current folder, and puts anything else at the top.
func (r *Request) stage(path string) {
	name := filepath.Clean(path)
	if !filepath.IsLocal(name) {
		whole, _ := filepath.Abs(path)
		name = filepath.Base(whole)
	}
	if source := (bundle.Source{Path: filepath.Clean(path), Name: name}); !slices.Contains(r.Inputs, source) {
		r.Inputs = append(r.Inputs, source)
	}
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

func lookUp(program string) (string, error) {
	path, err := exec.LookPath(program)
	switch {
	case err == nil:
		return path, nil
	case errors.Is(err, fs.ErrPermission):
		return "", bad("%s is not executable; run chmod +x on it, or name its interpreter first", program)
	case exists(program):
		return "", bad("%s is not on your PATH; to run the file in this folder write ./%[1]s, or name its interpreter first", program)
	case strings.ContainsAny(program, " |>"):
		return "", bad("no program is named %q; a command is not read by a shell, so write sh -c '...' for one", program)
	}
	return "", bad("%s: no such program here; a job's program is looked up where it is submitted", program)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (r *Request) findProgram() error {
	program, err := lookUp(r.Command[0])
	if err != nil {
		return err
	}
	if filepath.IsLocal(program) && !inEnvironment(program) {
		r.stage(program)
		r.Command[0] = "./" + filepath.Clean(program)
	} else if r.Command[0], err = filepath.Abs(program); err != nil {
		return err
	} else {
		r.share(r.Command[0])
	}
	return r.findInterpreter(program)
}

// inEnvironment reports whether a program is part of a Python or conda environment, and useless without the rest.
func inEnvironment(program string) bool {
	root := filepath.Dir(filepath.Dir(program))
	return filepath.Base(filepath.Dir(program)) == "bin" && (exists(filepath.Join(root, "pyvenv.cfg")) || exists(filepath.Join(root, "conda-meta")))
}

// findInterpreter makes sure that a script gets the interpreter that it would get here.
func (r *Request) findInterpreter(program string) error {
	file, err := os.Open(program)
	if err != nil {
		return nil // a program can be executable without being readable
	}
	defer file.Close()
	first, _ := bufio.NewReader(file).ReadSlice('\n')
	line, isScript := strings.CutPrefix(string(first), "#!")
	words := strings.Fields(line)
	if !isScript || len(words) == 0 {
		return nil
	}
	if strings.HasSuffix(line, "\r\n") {
		return bad("%s has Windows line endings, so its first line names no interpreter; save it with Unix ones", program)
	}
	r.share(words[0])
	named := slices.IndexFunc(words[1:], func(word string) bool { return word[0] != '-' && !strings.Contains(word, "=") })
	if filepath.Base(words[0]) != "env" || named < 0 {
		return nil
	}
	interpreter, err := lookUp(words[1+named])
	if err == nil && filepath.IsAbs(interpreter) {
		r.share(interpreter)
		r.Env = slices.Insert(r.Env, 0, "PATH="+filepath.Dir(interpreter)+":"+work.PathFor(r.Command[0]))
	}
	return err
}

// follow looks at what an argument, or the value in a --name=value, names here.
func (r *Request) follow(argument string) error {
	if _, value, ok := strings.Cut(argument, "="); ok && !exists(argument) {
		argument = value
	}
	switch parent := filepath.Dir(argument); {
	case filepath.IsAbs(argument) && exists(argument):
		r.share(argument)
	case filepath.IsAbs(argument) && exists(parent) && !strings.ContainsAny(argument, " \n"): // a file to be written
		r.share(parent)
	case !exists(argument) || filepath.Clean(argument) == "." || filepath.Clean(argument) == "..":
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
