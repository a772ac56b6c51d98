package request

// Which programs a command runs.

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/grid/jail"
	"github.com/gridmarket-go/gridmarket/market"
)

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
	r.findWrapped(program)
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
		r.useProgram(interpreter)
	}
	return err
}

// useProgram has the job find a program where it is found here.
func (r *Request) useProgram(path string) {
	r.share(path)
	if bin := filepath.Dir(path); !slices.Contains(r.bins, bin) {
		r.bins = append(r.bins, bin)
	}
}

// ownVersion returns where a program is found here, if that is outside the system's folders.
func ownVersion(name string) (path string, ok bool) {
	if strings.Contains(name, "/") {
		return "", false
	}
	path, err := exec.LookPath(name)
	return path, err == nil && !market.Within(path, jail.SystemPaths)
}

var (
	// wrappers run a program that one of their arguments names.
	wrappers = []string{"env", "ionice", "mpiexec", "mpirun", "nice", "nohup", "numactl", "setsid", "stdbuf", "taskset", "time", "timeout", "xargs"}
	shells   = []string{"bash", "dash", "sh", "zsh"}
	word     = regexp.MustCompile(`[\w./+-]+`)
)

// findWrapped looks for the programs that the command's own will run.
func (r *Request) findWrapped(script string) {
	switch name := filepath.Base(r.Command[0]); {
	case slices.Contains(wrappers, name):
		for _, argument := range r.Command[1:] {
			if path, ok := ownVersion(argument); ok {
				r.useProgram(path)
			}
		}
	case slices.Contains(shells, name) && len(r.Command) > 1:
		if script = r.Command[1]; !exists(script) {
			r.remarkOnNamesakes(strings.Join(r.Command[1:], " "))
			return
		}
		fallthrough
	case strings.HasSuffix(script, ".sh"):
		if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() && info.Size() < 64<<10 {
			text, _ := os.ReadFile(script)
			r.remarkOnNamesakes(string(text))
		}
	}
}

// remarkOnNamesakes can only warn, as a word in a shell's text may be no command.
func (r *Request) remarkOnNamesakes(text string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(word.FindAllString(text, -1)))) {
		if path, ok := ownVersion(name); ok && exists(filepath.Join("/usr/bin", name)) {
			r.Remarks = append(r.Remarks, fmt.Sprintf("If the shell runs %s, that is the worker's own and not your %s. "+
				"For yours, pass that path to it as an argument.", name, path))
		}
	}
}
