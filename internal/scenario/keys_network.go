package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/graphml"
	"github.com/gridmarket-go/gridmarket/internal/units"
	"github.com/gridmarket-go/gridmarket/network"
	"github.com/gridmarket-go/gridmarket/sim"
)

func (f *File) decodeNetwork(v value) *sim.Network {
	n := &sim.Network{MessageSize: sim.DefaultMessageSize}
	var file, defaults value
	assumed, layouts := graphml.Default, 0
	v.decode(fields{
		"star": func(v value) { n.Star, layouts = new(decodeLink(v, false)), layouts+1 },
		"links": func(v value) {
			n.Topology.Links, layouts = each(v, func(v value) network.Link { return decodeLink(v, true) }), layouts+1
		},
		"file": func(v value) { file, layouts = v, layouts+1 },
		"defaults": func(v value) {
			defaults = v
			v.decode(fields{
				"bandwidth": func(v value) { assumed.Bandwidth = v.positive(units.BytesPerSecond) },
				"latency":   func(v value) { assumed.Latency = v.duration() },
			})
		},
		"message_size": func(v value) { n.MessageSize = v.in(units.Bytes) },
	})
	switch {
	case layouts != 1:
		v.failf("give one of star, links or file")
	case file.node != nil && *v.err == nil:
		topology, err := graphml.Read(f.path(file), assumed)
		if file.checkFile(err); err == nil {
			n.Topology = topology.Topology
			f.note(topology.Name, topology.Notes)
		}
	case defaults.node != nil:
		defaults.failf("applies only to a file")
	}
	return n
}

func decodeLink(v value, hasEnds bool) (l network.Link) {
	known := fields{
		"bandwidth": func(v value) { l.Bandwidth = v.in(units.BytesPerSecond) },
		"latency":   func(v value) { l.Latency = v.duration() },
	}
	required := []string{"bandwidth", "latency"}
	if hasEnds {
		known["from"], known["to"] = func(v value) { l.From = v.string() }, func(v value) { l.To = v.string() }
		required = append(required, "from", "to")
	}
	v.decode(known)
	v.require(required...)
	return l
}

// everyNode resolves `node: each`. Sites must reach each other, so it keeps to the largest component.
func (f *File) everyNode(v value) []string {
	var components [][]string
	if f.Network != nil {
		components = f.Network.Topology.Components()
	}
	if len(components) == 0 {
		v.failf("each needs a network of links, or from a file")
		return nil
	}
	if apart := slices.Concat(components[1:]...); len(apart) > 0 {
		f.note("network", []string{fmt.Sprintf("Sites are placed on its largest part. Nodes left out (%d): %s.",
			len(apart), strings.Join(apart[:min(len(apart), 10)], ", "))})
	}
	return components[0]
}
