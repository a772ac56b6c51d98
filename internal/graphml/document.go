package graphml

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
)

// attribute is a kind of data that matters to a topology.
type attribute int

const (
	ignored attribute = iota
	label
	name
	drawnLabel // the text on a node in yEd
	latitude
	longitude
	rawSpeed
	speed
	speedUnits
	attributeCount
)

// attributes is keyed by attr.name, in lower case.
var attributes = map[string]attribute{
	"label": label, "name": name,
	"latitude": latitude, "lat": latitude,
	"longitude": longitude, "lon": longitude, "lng": longitude, "long": longitude,
	"linkspeedraw": rawSpeed, "linkspeed": speed, "linkspeedunits": speedUnits,
}

// unitless lists edge attributes that their author may expect to count.
var unitless = []string{"bandwidth", "bw", "capacity", "speed", "latency", "delay"}

// element is a graph, a node or an edge.
type element struct {
	line               int
	id, source, target string
	directed           bool
	values             [attributeCount]string
}

// document is a file's graph, with any graphs nested in its nodes flattened into it.
type document struct {
	graph        element
	nodes, edges []element
	// unitless is the first edge attribute that looks like a bandwidth or a latency.
	unitless string
}

// key identifies a declared attribute. Some writers use one id for both nodes and edges.
type key struct{ domain, id string }

type parser struct {
	*scanner
	document
	keys     map[key]attribute
	defaults map[string][attributeCount]string
}

func parse(path string, text []byte) (*document, error) {
	p := &parser{scanner: newScanner(path, text), keys: map[key]attribute{}, defaults: map[string][attributeCount]string{}}
	if err := p.root(p.topLevel); err != nil {
		return nil, err
	}
	if p.graph.line == 0 {
		return nil, p.errorf("the file has no <graph>")
	}
	return &p.document, nil
}

func (p *parser) topLevel(tag xml.StartElement) error {
	switch kind := tag.Name.Local; {
	case kind != "key" && kind != "graph":
		return p.skip(tag)
	case p.graph.line > 0:
		return p.errorf("a <%s> follows the graph on line %d; a file must have its keys first, and then one graph", kind, p.graph.line)
	case kind == "key":
		return p.key(tag)
	}
	p.graph = element{line: p.line, values: p.defaults["graph"]}
	return p.contents(tag, &p.graph)
}

func (p *parser) key(tag xml.StartElement) error {
	id, domains := attr(tag, "id"), []string{"graph", "node", "edge"}
	if domain := attr(tag, "for"); domain != "" && domain != "all" {
		domains = []string{domain}
	}
	title := strings.TrimSpace(cmp.Or(attr(tag, "attr.name"), id))
	a := attributes[strings.ToLower(title)]
	if attr(tag, "yfiles.type") == "nodegraphics" {
		a = drawnLabel
	}
	if slices.Contains(domains, "edge") && slices.Contains(unitless, strings.ToLower(title)) {
		p.unitless = cmp.Or(p.unitless, title)
	}
	for _, domain := range domains {
		p.keys[key{domain, id}] = a
	}
	return p.children(func(child xml.StartElement) error {
		if child.Name.Local != "default" || a == ignored {
			return p.skip(child)
		}
		value, err := p.value(a)
		for _, domain := range domains {
			values := p.defaults[domain]
			values[a] = value
			p.defaults[domain] = values
		}
		return err
	})
}

// contents reads what is inside a <graph>, a <node> or an <edge>.
func (p *parser) contents(parent xml.StartElement, e *element) error {
	directed := attr(parent, "edgedefault") == "directed"
	return p.children(func(tag xml.StartElement) error {
		switch tag.Name.Local {
		case "data":
			return p.data(tag, parent.Name.Local, e)
		case "node":
			return p.add(tag, &p.nodes, maxNodes, element{id: attr(tag, "id")}, "id")
		case "edge":
			own := attr(tag, "directed")
			edge := element{source: attr(tag, "source"), target: attr(tag, "target"), directed: own == "true" || own == "" && directed}
			return p.add(tag, &p.edges, maxEdges, edge, "source", "target")
		case "graph":
			return p.contents(tag, &element{})
		case "hyperedge":
			return p.errorf("a <hyperedge> is not a link; replace it by a node with an edge to each of its ends")
		case "locator":
			return p.errorf("a <locator> points to a graph in another file, which is not read; put that graph in this file")
		}
		return p.skip(tag)
	})
}

// add reads a node or an edge into its list.
func (p *parser) add(tag xml.StartElement, list *[]element, limit int, e element, required ...string) error {
	kind := tag.Name.Local
	if len(*list) == limit {
		return p.errorf("the graph has more than the limit of %d %ss", limit, kind)
	}
	for _, field := range required {
		if value := attr(tag, field); value == "" {
			return p.errorf("the <%s> has no %s", kind, field)
		} else if len(value) > maxValue {
			return p.errorf("the %s's %s is longer than the limit of %d bytes", kind, field, maxValue)
		}
	}
	e.line, e.values = p.line, p.defaults[kind]
	// Its place is taken first, as a group of nodes comes before its members.
	place := len(*list)
	*list = append(*list, e)
	err := p.contents(tag, &e)
	(*list)[place] = e
	return err
}

func (p *parser) data(tag xml.StartElement, domain string, e *element) (err error) {
	id := attr(tag, "key")
	a, declared := p.keys[key{domain, id}]
	if !declared {
		a = attributes[strings.ToLower(id)]
	}
	if a == ignored {
		return p.skip(tag)
	}
	e.values[a], err = p.value(a)
	return err
}

// value reads the inside of a <data> or a <default>.
func (p *parser) value(a attribute) (string, error) {
	if a != drawnLabel {
		return p.text()
	}
	var first string
	var search func(xml.StartElement) error
	search = func(tag xml.StartElement) (err error) {
		if tag.Name.Local != "NodeLabel" || first != "" {
			return p.children(search)
		}
		first, err = p.text()
		return err
	}
	err := p.children(search)
	return first, err
}

func attr(tag xml.StartElement, local string) string {
	for _, a := range tag.Attr {
		if a.Name.Local == local && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}
