package main

// How the commands in a page's `sh` blocks are found and run. docs_test.go says who types which.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// A command takes in its continuation lines, and the exports before it.
	shellCommand = regexp.MustCompile(`(?:export .*\n)*(?:.*\\\n)*.+`)
	comment      = regexp.MustCompile(`(?m)(?:^| +)# .*`)
	// An aside is a command in a comment, as in "# then, on that machine: market-grid join TOKEN".
	aside = regexp.MustCompile(`# .*: +(market-grid .*)`)
)

// page holds those of its commands that have not been run yet.
type page struct {
	t        *testing.T
	commands []string
	// blanks are pairs of a word in the commands and what a reader would put in its place.
	blanks []string
}

func readPage(t *testing.T, path string) *page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := &page{t: t, blanks: []string{"0.0.0.0", "127.0.0.1"}}
	for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
		p.commands = append(p.commands, shellCommand.FindAllString(comment.ReplaceAllString(block[1], ""), -1)...)
		for _, found := range aside.FindAllStringSubmatch(block[1], -1) {
			p.commands = append(p.commands, found[1])
		}
	}
	return p
}

// fill takes pairs of a blank and its value, which replace any earlier ones.
func (p *page) fill(blanks ...string) { p.blanks = append(blanks, p.blanks...) }

// take returns the first command left that has those words, with its blanks filled in.
func (p *page) take(words string) string {
	p.t.Helper()
	i := slices.IndexFunc(p.commands, func(command string) bool { return strings.Contains(command, words) })
	if i < 0 {
		p.t.Fatalf("the page has no further command with %q", words)
	}
	command := p.commands[i]
	p.commands = slices.Delete(p.commands, i, i+1)
	return strings.NewReplacer(p.blanks...).Replace(command)
}

// run has a member type a command, which must succeed and print something that matches want.
func (p *page) run(m *member, words, want string) string {
	p.t.Helper()
	command := p.take(words)
	printed := m.atShell().run("-eo", "pipefail", "-c", command)
	if !regexp.MustCompile(want).MatchString(printed) {
		p.t.Fatalf("%s\nprinted %q, which does not match %q", command, printed, want)
	}
	return printed
}

// leave has a member type a command that goes on running, and returns once it has said that it is ready.
func (p *page) leave(m *member, words, ready string, flags ...string) *node {
	p.t.Helper()
	return m.leave(strings.Join(append([]string{p.take(words)}, flags...), " "), ready)
}

func (m *member) leave(command, ready string) *node {
	m.t.Helper()
	n := newNode(m.atShell(), "-ec", strings.Replace(command, "market-grid ", "exec market-grid ", 1))
	n.awaitSaying(ready)
	return n
}

// atShell returns the member with bash as its program.
func (m *member) atShell() *member {
	path, _ := program()
	sh := *m
	sh.program, sh.extraPath = "bash", filepath.Dir(path)+":"+m.extraPath
	sh.env = append(slices.Clip(m.env), "HOME="+m.cwd)
	return &sh
}

func needPrograms(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath("/usr/bin/" + name); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}
