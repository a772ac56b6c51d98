package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gridmarket-go/gridmarket/agents"
	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/sim"
	"github.com/gridmarket-go/gridmarket/sim/workload"
)

// Input is a file that a scenario names: a trace or a topology.
type Input struct {
	// Key is the setting that names it, and Name is that setting's value.
	Key  string `json:"key"`
	Name string `json:"name"`
	Path string `json:"path"`
	// Untyped marks a trace that was run alone, and so without its jobs' types.
	Untyped bool `json:"untyped,omitempty"`
}

// Snapshot returns the scenario as JSON, with its settings applied and its main defaults stated.
func (f *File) Snapshot() (json.RawMessage, error) {
	root := f.root.clone()
	for key, text := range f.defaults() {
		root.state(strings.Split(key, "."), text)
	}
	return json.Marshal(root.plain())
}

// defaults are the values of the keys on which every result depends, where the scenario leaves them out.
func (f *File) defaults() map[string]string {
	limit := strconv.Itoa(f.Rules.SearchLimit)
	if f.Rules.SearchLimit == agents.EverySeller {
		limit = "all"
	}
	stated := map[string]string{
		"name": f.Name, "seed": fmt.Sprint(f.Seed), "runs": fmt.Sprint(f.Runs), "policy": f.Policy, "warmup": f.Warmup.String(),
		"market.threshold": fmt.Sprint(f.Rules.Threshold), "market.max_wait": f.Rules.MaxWait.String(),
		"market.pricing": "second-price", "market.auction": "sealed",
		"search.limit": limit, "coordinators.processing": f.Processing.String(),
	}
	if f.Network != nil {
		stated["network.message_size"] = fmt.Sprint(f.Network.MessageSize)
	}
	for i := range f.Sites {
		stated[fmt.Sprintf("sites.%d.queue", i)] = "easy"
	}
	return stated
}

// state gives a key a value, unless it has one.
func (n *node) state(path []string, text string) {
	switch {
	case len(path) == 0:
		if n.kind == empty {
			n.kind, n.text = scalar, text
		}
	case path[0] == "0" && n.kind == mapping: // a lone item stands for a list
		n.state(path[1:], text)
	default:
		if n.child(path[0]) == nil {
			n.kind, n.children = mapping, append(n.children, &node{key: path[0]})
		}
		n.child(path[0]).state(path[1:], text)
	}
}

// plain turns a tree into what encoding/json writes. A number keeps its exact text.
func (n *node) plain() any {
	switch n.kind {
	case scalar:
		if isNumber(n.text) && json.Valid([]byte(n.text)) {
			return json.Number(n.text)
		}
		return n.text
	case list:
		items := make([]any, len(n.children))
		for i, c := range n.children {
			items[i] = c.plain()
		}
		return items
	case mapping:
		pairs := map[string]any{}
		for _, c := range n.children {
			pairs[c.key] = c.plain()
		}
		return pairs
	default:
		return nil
	}
}

func treeOf(where, key string, plain any) *node {
	n := &node{where: where, key: key}
	switch plain := plain.(type) {
	case nil:
	case []any:
		n.kind = list
		for _, item := range plain {
			n.children = append(n.children, treeOf(where, "", item))
		}
	case map[string]any:
		n.kind = mapping
		for _, key := range slices.Sorted(maps.Keys(plain)) {
			n.children = append(n.children, treeOf(where, key, plain[key]))
		}
	default:
		n.kind, n.text = scalar, fmt.Sprint(plain)
	}
	return n
}

// Restore reads a snapshot that was kept in the file `where`. The inputs say where its files are now.
func Restore(where string, snapshot json.RawMessage, inputs []Input) (*File, error) {
	decoder := json.NewDecoder(bytes.NewReader(snapshot))
	decoder.UseNumber()
	var plain any
	if err := decoder.Decode(&plain); err != nil {
		return nil, input.Errorf(where, 0, "holds no scenario")
	}
	f := &File{
		Scenario: sim.NewScenario(), root: treeOf(where, "", plain), folder: filepath.Dir(where),
		traces: map[string]*workload.Trace{}, recorded: inputs,
	}
	for _, in := range inputs {
		if in.Untyped {
			f.untyped = filepath.Clean(in.Path)
		}
	}
	return f, f.resolve(nil)
}
