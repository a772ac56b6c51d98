package scenario_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/scenario"
)

// keysBelow finds the decoder's keys by giving it a word where it may expect a mapping: it then lists them.
func keysBelow(t *testing.T, path ...string) (keys []string) {
	t.Helper()
	yaml := "[word]"
	for _, key := range slices.Backward(path) {
		yaml = "{" + key + ": " + yaml + "}"
	}
	file := filepath.Join(t.TempDir(), "probe.yaml")
	if err := os.WriteFile(file, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := scenario.Load(file, nil); err != nil {
		_, listed, _ := strings.Cut(err.Error(), "expected keys and their values, such as ")
		for _, key := range words.FindAllString(listed, -1) {
			below := append(slices.Clip(path), key)
			keys = append(append(keys, strings.Join(below, ".")), keysBelow(t, below...)...)
		}
	}
	return keys
}

var (
	words   = regexp.MustCompile(`[a-z_]+`)
	quoted  = regexp.MustCompile("`([a-z_.]+)`")
	subKeys = regexp.MustCompile("`{([a-z_, ]+)}`")
)

// documentedKeys reads the keys in headings, in the first column of their tables, and in a row's `{a, b}`.
// The keys under a heading that names one section are relative to it.
func documentedKeys(page string) (keys []string) {
	section := ""
	for line := range strings.Lines(page) {
		switch {
		case strings.HasPrefix(line, "#"):
			named := quoted.FindAllStringSubmatch(line, -1)
			if section = ""; len(named) == 1 {
				section = named[0][1] + "."
			}
			for _, name := range named {
				keys = append(keys, name[1])
			}
		case strings.HasPrefix(line, "| `"):
			for _, name := range quoted.FindAllStringSubmatch(strings.Split(line, "|")[1], -1) {
				keys = append(keys, section+name[1])
				for _, sub := range words.FindAllString(subKeys.FindString(line), -1) {
					keys = append(keys, section+name[1]+"."+sub)
				}
			}
		}
	}
	return keys
}

func TestTheReferenceHasEveryKeyAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../../docs/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	decoded, documented := keysBelow(t), documentedKeys(string(page))
	for _, key := range decoded {
		// A task's keys are described once, as its workload's.
		if !slices.Contains(documented, strings.Replace(key, ".tasks.", ".", 1)) {
			t.Errorf("docs/scenarios.md lacks %s", key)
		}
	}
	for _, key := range documented {
		if !slices.Contains(decoded, key) {
			t.Errorf("docs/scenarios.md has %s, which is no key", key)
		}
	}
}
