// Package graphml reads network topologies from GraphML, as the Internet Topology Zoo, networkx
// and yEd write it.
package graphml

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/network"
)

// Files beyond these limits are refused.
const (
	maxBytes = 32 << 20 // after unpacking
	maxDepth = 64
	maxNodes = 50_000
	maxEdges = 200_000
	maxValue = 1024 // bytes in an id, or in a value that is used
)

// Defaults fill in what a file leaves out.
type Defaults struct {
	// Bandwidth, in bytes per second, is for links without a speed. It must be positive.
	Bandwidth float64
	// Latency is for links with an end that has no coordinates.
	Latency time.Duration
}

// Default is 1 Gbit/s, and the latency of 200 km of fibre.
var Default = Defaults{Bandwidth: 1e9 / 8, Latency: time.Millisecond}

// File is what a GraphML file describes.
type File struct {
	// Name is the graph's label or, failing that, the file's name.
	Name string
	// Topology has every node and edge of the file, in its order. A node is named by its label, or
	// by its id if it has none. Nodes that would share a name are each named label#id.
	Topology network.Topology
	// Notes say what was assumed or changed, in a sentence each.
	Notes []string
	// GuessedBandwidths and GuessedLatencies count the links that were given a default.
	GuessedBandwidths, GuessedLatencies int
}

// Read reads a file, which may be gzipped. Its errors are of type *input.Error.
func Read(path string, defaults Defaults) (*File, error) {
	text, err := input.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	return decode(path, text, defaults)
}

func decode(path string, text []byte, defaults Defaults) (*File, error) {
	if !(defaults.Bandwidth > 0) || defaults.Latency < 0 {
		return nil, input.Errorf(path, 0, "the default bandwidth must be above 0, and the default latency must not be negative")
	}
	doc, err := parse(path, text)
	if err != nil {
		return nil, err
	}
	if len(doc.nodes) == 0 {
		return nil, input.Errorf(path, doc.graph.line, "the graph has no nodes")
	}
	base := strings.TrimSuffix(filepath.Base(path), ".gz")
	f := &File{Name: cmp.Or(doc.graph.values[label], doc.graph.values[name], strings.TrimSuffix(base, filepath.Ext(base)))}
	f.nameNodes(doc.nodes)
	if err := f.addLinks(path, doc, defaults); err != nil {
		return nil, err
	}
	f.noteShape(doc)
	return f, nil
}

func (f *File) notef(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// nameNodes renames every bearer of a repeated label, so that the bare label is never taken to
// mean just one of them.
func (f *File) nameNodes(nodes []element) {
	names, bearers := make([]string, len(nodes)), map[string]int{}
	unlabelled := 0
	for i, n := range nodes {
		if names[i] = cmp.Or(n.values[label], n.values[name], n.values[drawnLabel]); names[i] == "" {
			names[i] = n.id
			unlabelled++
		}
		bearers[names[i]]++
	}
	var renamed []string
	for i, n := range nodes {
		if bearers[names[i]] > 1 {
			for bearers[names[i]] > 0 {
				names[i] += "#" + n.id
			}
			bearers[names[i]], renamed = 1, append(renamed, names[i])
		}
	}
	f.Topology.Nodes = names
	if unlabelled > 0 {
		f.notef("Nodes without a label (%d of %d) are named by their id.", unlabelled, len(nodes))
	}
	if len(renamed) > 0 {
		f.notef("Nodes that share a label (%d of %d) are named label#id, such as %q.", len(renamed), len(nodes), renamed[0])
	}
}

// noteShape reports what will behave otherwise than a drawing of the graph suggests.
func (f *File) noteShape(doc *document) {
	loops, parallel, directed := 0, 0, 0
	joined := map[[2]string]bool{}
	for _, e := range doc.edges {
		ends := [2]string{min(e.source, e.target), max(e.source, e.target)}
		if e.source == e.target {
			loops++
		} else if joined[ends] {
			parallel++
		}
		if joined[ends] = true; e.directed {
			directed++
		}
	}
	if directed > 0 {
		f.notef("Directed edges (%d of %d) are taken as links that carry data both ways.", directed, len(doc.edges))
	}
	if parallel > 0 {
		f.notef("Links parallel to an earlier one (%d of %d) do not add up: routes use the fastest between two nodes.", parallel, len(doc.edges))
	}
	if loops > 0 {
		f.notef("Links from a node to itself (%d of %d) carry nothing.", loops, len(doc.edges))
	}
	if parts := f.Topology.Components(); len(parts) > 1 {
		f.notef("The network is in %d parts with no link between them; the largest has %d of the %d nodes.", len(parts), len(parts[0]), len(doc.nodes))
	}
}
