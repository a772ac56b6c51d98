// Package configs holds the scenarios that are built into market-sim.
package configs

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names lists the built-in scenarios.
func Names() (names []string) {
	entries, _ := files.ReadDir(".")
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".yaml"))
	}
	return names
}

// Title says in a few words what a built-in scenario is. They are those that open its first comment,
// up to a full stop, a colon or the title of a paper.
func Title(name string) string {
	text, _ := Read(name)
	var words []string
	for line := range strings.Lines(text) {
		comment, ok := strings.CutPrefix(line, "# ")
		if !ok {
			break
		}
		words = append(words, strings.Fields(comment)...)
	}
	title := strings.Join(words, " ") + " "
	for _, end := range []string{". ", ": ", `, "`} {
		title, _, _ = strings.Cut(title, end)
	}
	return strings.TrimSpace(title)
}

// Read returns the text of a built-in scenario, and whether there is one of that name.
func Read(name string) (string, bool) {
	text, err := files.ReadFile(name + ".yaml")
	return string(text), err == nil
}
