package scenario

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// The limits on a scenario file, which aliases could otherwise blow up.
const (
	maxBytes = 32 << 20
	maxNodes = 5_000_000
	maxDepth = 32
)

type kind uint8

const (
	empty kind = iota
	scalar
	list
	mapping
)

// node is a part of a YAML document, with its aliases resolved, that remembers where it came from.
type node struct {
	where string
	line  int
	kind  kind
	text  string
	// key is the node's name in its mapping, in lower case.
	key      string
	children []*node
}

func (n *node) child(key string) *node {
	switch n.kind {
	case mapping:
		if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
			return n.children[i]
		}
	case list:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.children) {
			return n.children[i]
		}
	case empty, scalar:
	}
	return nil
}

// nearest returns the node at a dotted path, or the last one on the way there.
func (n *node) nearest(path string) *node {
	for key := range strings.SplitSeq(path, ".") {
		c := n.child(key)
		if c == nil {
			break
		}
		n = c
	}
	return n
}

type treeBuilder struct {
	where   string
	anchors map[string]ast.Node
	nodes   int
	err     error
}

// parseTree reads one YAML document.
func parseTree(where, text string) (*node, error) {
	tokens := lexer.Tokenize(strings.NewReplacer("\r\n", "\n", "\u00a0", " ").Replace(text))
	if t := tooDeep(tokens); t != nil {
		return nil, input.Errorf(where, t.Position.Line, "is nested more than %d deep", maxDepth)
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		cause := syntax.GetMessage()
		if strings.Contains(cause, "\t") {
			cause = "indent with spaces, not tabs"
		}
		return nil, input.Errorf(where, syntax.GetToken().Position.Line, "not valid YAML: %s", cause)
	} else if err != nil {
		return nil, input.Errorf(where, 0, "not valid YAML: %w", err)
	}
	b := treeBuilder{where: where, anchors: map[string]ast.Node{}}
	root := &node{where: where, line: 1}
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); document.Body == nil || directive {
			continue
		}
		n := b.build(document.Body, 0)
		if root.kind != empty && n.kind != empty {
			return nil, input.Errorf(where, n.line, "a second YAML document starts here; a file holds one scenario")
		}
		if n.kind != empty {
			root = n
		}
	}
	return root, b.err
}

// tooDeep finds runaway brackets before the parser does, as its time grows with the square of their depth.
func tooDeep(tokens token.Tokens) *token.Token {
	depth, dashes := 0, 0
	for _, t := range tokens {
		if dashes++; t.Type != token.SequenceEntryType || t.Prev != nil && t.Prev.Position.Line != t.Position.Line {
			dashes = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		default:
		}
		if depth+dashes > maxDepth {
			return t
		}
	}
	return nil
}

func (b *treeBuilder) fail(n *node, format string, args ...any) {
	if b.err == nil {
		b.err = input.Errorf(b.where, n.line, format, args...)
	}
}

func (b *treeBuilder) build(from ast.Node, depth int) *node {
	n := &node{where: b.where}
	if from == nil || from.GetToken() == nil {
		return n
	}
	n.line = from.GetToken().Position.Line
	if b.nodes++; b.nodes > maxNodes || depth > maxDepth {
		b.fail(n, "has more than %d values, or is nested more than %d deep, once its aliases are expanded", maxNodes, maxDepth)
	}
	if b.err != nil {
		return n
	}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		b.anchors[from.Name.GetToken().Value] = from.Value
		return b.build(from.Value, depth)
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if b.anchors[name] == nil {
			b.fail(n, "no anchor is named %q", name)
		}
		return b.build(b.anchors[name], depth+1)
	case *ast.TagNode:
		return b.build(from.Value, depth)
	case *ast.LiteralNode:
		return b.build(from.Value, depth)
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range from.Values {
			n.children = append(n.children, b.build(item, depth+1))
		}
	case *ast.MappingNode:
		b.buildMapping(n, from.Values, depth)
	case *ast.MappingValueNode:
		b.buildMapping(n, []*ast.MappingValueNode{from}, depth)
	default:
		n.kind, n.text = scalar, strings.TrimSpace(from.GetToken().Value)
	}
	return n
}

func (b *treeBuilder) buildMapping(n *node, pairs []*ast.MappingValueNode, depth int) {
	n.kind = mapping
	var merged []*node
	var last *node
	seen := map[string]bool{}
	for _, pair := range pairs {
		key, value := b.build(pair.Key, depth+1), b.build(pair.Value, depth+1)
		switch {
		case pair.Key.IsMergeKey():
			merged = append(merged, value.items()...)
		case last != nil && value.kind == empty && strings.Count(last.text, "(") > strings.Count(last.text, ")"):
			// Within braces YAML splits an unquoted uniform(1, 2) at its comma.
			last.text += ", " + key.text
		default:
			value.key, value.line = strings.ReplaceAll(strings.ToLower(key.text), "-", "_"), key.line
			if seen[value.key] {
				b.fail(value, "%q is given twice", value.key)
			}
			n.children, last, seen[value.key] = append(n.children, value), value, true
		}
	}
	for _, m := range merged {
		for _, c := range m.children {
			if !seen[c.key] {
				n.children, seen[c.key] = append(n.children, c), true
			}
		}
	}
}

// items treats a lone value as a list of one.
func (n *node) items() []*node {
	switch n.kind {
	case list:
		return n.children
	case empty:
		return nil
	case scalar, mapping:
	}
	return []*node{n}
}
