package scenario

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// Setting replaces one value of a scenario.
type Setting struct {
	// Flag is the setting as the user typed it.
	Flag string
	// Key is a dotted path, in which * stands for every item of a list. Value is in YAML.
	Key, Value string
}

// ParseSetting reads the argument of --set.
func ParseSetting(argument string) (Setting, error) {
	flag := "--set " + argument
	key, value, ok := strings.Cut(argument, "=")
	if key = strings.TrimSpace(key); !ok || key == "" {
		return Setting{}, input.Errorf(flag, 0, "write KEY=VALUE, such as market.threshold=2")
	}
	return Setting{flag, key, value}, nil
}

// Canonical returns the one spelling of a key, in which case and hyphens make no difference.
func Canonical(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }

func (s Setting) apply(root *node) error {
	path := strings.Split(Canonical(s.Key), ".")
	if len(path) > maxDepth {
		return input.Errorf(s.Flag, 0, "the key has more than %d parts", maxDepth)
	}
	targets, err := s.targets(root, path, 0)
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		return input.Errorf(s.Flag, 0, "* matches nothing, as the list is empty or missing; add an item first, or name one by its number from 0")
	}
	value, err := parseTree(s.Flag, s.Value)
	if err != nil {
		return err
	}
	value.forgetLines()
	for _, n := range targets {
		value.key = n.key
		*n = *value.clone()
	}
	return nil
}

// targets returns the nodes that the path names, and adds those that are missing.
func (s Setting) targets(n *node, path []string, at int) ([]*node, error) {
	if at == len(path) {
		return []*node{n}, nil
	}
	key, parent := path[at], strings.Join(path[:at], ".")
	index, err := strconv.Atoi(key)
	if isItem := err == nil || key == "*"; isItem && n.kind != list {
		item := *n
		n.children = slices.Clone(item.items())
		n.kind = list
	} else if !isItem && n.kind == empty {
		n.kind = mapping
	}
	switch {
	case key == "*":
		var all []*node
		for _, c := range n.children {
			found, err := s.targets(c, path, at+1)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	case n.child(key) != nil:
		return s.targets(n.child(key), path, at+1)
	case n.kind == scalar:
		return nil, input.Errorf(s.Flag, 0, "%s is a single value, so it has no %s", parent, key)
	case n.kind == list && (err != nil || index != len(n.children)):
		return nil, input.Errorf(s.Flag, 0, "%s is a list of %d; name an item by its number from 0, or all of them by *", parent, len(n.children))
	}
	added := &node{where: s.Flag, key: key}
	n.children = append(n.children, added)
	return s.targets(added, path, at+1)
}

func (n *node) clone() *node {
	copied := *n
	copied.children = make([]*node, len(n.children))
	for i, c := range n.children {
		copied.children[i] = c.clone()
	}
	return &copied
}

func (n *node) forgetLines() {
	n.line = 0
	for _, c := range n.children {
		c.forgetLines()
	}
}
