package graphml

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gridmarket-go/gridmarket/internal/input"
	"github.com/gridmarket-go/gridmarket/network"
)

const (
	earthRadius  = 6371 // km
	latencyPerKm = 5 * time.Microsecond
)

// position is in radians.
type position struct {
	latitude, longitude float64
	known               bool
}

// latencyTo takes the great-circle distance from the haversine formula.
func (p position) latencyTo(q position) time.Duration {
	north, east := math.Sin((q.latitude-p.latitude)/2), math.Sin((q.longitude-p.longitude)/2)
	haversine := float64(north*north) + float64(math.Cos(p.latitude)*math.Cos(q.latitude)*east*east)
	km := 2 * earthRadius * math.Asin(math.Sqrt(min(1, haversine)))
	return time.Duration(math.Round(km * float64(latencyPerKm)))
}

func (f *File) addLinks(path string, doc *document, defaults Defaults) error {
	var values numbers
	index, positions := map[string]int{}, make([]position, len(doc.nodes))
	for i, n := range doc.nodes {
		if first, repeated := index[n.id]; repeated {
			return input.Errorf(path, n.line, "the node id %q is already used on line %d", n.id, doc.nodes[first].line)
		}
		index[n.id], positions[i] = i, values.position(n)
	}
	for _, e := range doc.edges {
		for _, id := range []string{e.source, e.target} {
			if _, ok := index[id]; !ok {
				return input.Errorf(path, e.line, "the edge ends at %q, but no node has that id", id)
			}
		}
		from, to := index[e.source], index[e.target]
		link := network.Link{From: f.Topology.Nodes[from], To: f.Topology.Nodes[to], Bandwidth: defaults.Bandwidth, Latency: defaults.Latency}
		if bits, ok := values.speed(e); ok {
			link.Bandwidth = bits / 8
		} else {
			f.GuessedBandwidths++
		}
		if positions[from].known && positions[to].known {
			link.Latency = positions[from].latencyTo(positions[to])
		} else {
			f.GuessedLatencies++
		}
		f.Topology.Links = append(f.Topology.Links, link)
	}
	if f.GuessedBandwidths > 0 {
		f.notef("Links without a speed (%d of %d) are given %s.", f.GuessedBandwidths, len(doc.edges), humanize.SI(8*defaults.Bandwidth, "bit/s"))
	}
	if f.GuessedLatencies > 0 {
		f.notef("Links with an end that has no coordinates (%d of %d) are given a latency of %v.", f.GuessedLatencies, len(doc.edges), defaults.Latency)
	}
	if values.unusable > 0 {
		f.notef("Coordinates and speeds that cannot be used (%d, such as %q on line %d) are treated as missing.", values.unusable, values.example, values.line)
	}
	if doc.unitless != "" {
		f.notef("The edge attribute %q is ignored, as its unit is unknown: speeds come from LinkSpeedRaw in bit/s, and latencies from Latitude and Longitude.", doc.unitless)
	}
	return nil
}

// numbers reads coordinates and speeds, and counts those that are present but make no sense.
type numbers struct {
	unusable int
	example  string
	line     int
}

func (ns *numbers) reject(text string, line int) {
	if ns.unusable++; ns.unusable == 1 {
		ns.example, ns.line = text, line
	}
}

func (ns *numbers) within(e element, a attribute, least, most float64) (float64, bool) {
	if e.values[a] == "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(e.values[a], 64)
	if err != nil || !(x >= least && x <= most) {
		ns.reject(e.values[a], e.line)
		return 0, false
	}
	return x, true
}

func (ns *numbers) position(node element) position {
	north, hasNorth := ns.within(node, latitude, -90, 90)
	east, hasEast := ns.within(node, longitude, -360, 360)
	return position{north * math.Pi / 180, east * math.Pi / 180, hasNorth && hasEast}
}

// The Topology Zoo's units are bare prefixes of bit/s.
var speedPrefixes = map[string]float64{"k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}

// speed returns an edge's speed in bits per second.
func (ns *numbers) speed(edge element) (float64, bool) {
	if bits, ok := ns.within(edge, rawSpeed, 1, 1e18); ok {
		return bits, true
	}
	count, ok := ns.within(edge, speed, 1e-3, 1e18)
	if !ok {
		return 0, false
	}
	prefix := edge.values[speedUnits]
	for _, bits := range []string{"bps", "bit/s", "b/s"} {
		prefix = strings.TrimSuffix(prefix, bits)
	}
	scale, ok := speedPrefixes[strings.ToLower(prefix)]
	if !ok {
		ns.reject(strings.TrimSpace(edge.values[speed]+" "+edge.values[speedUnits]), edge.line)
	}
	return count * scale, ok
}
