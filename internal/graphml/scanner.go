package graphml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// scanner walks XML element by element, within the limit on nesting, and words its faults.
type scanner struct {
	path    string
	decoder *xml.Decoder
	// line is where the latest token begins.
	line, depth int
}

func newScanner(path string, text []byte) *scanner {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(charset string, r io.Reader) (io.Reader, error) {
		// The declaration could be read, so input has already converted any UTF-16.
		if strings.HasPrefix(strings.ToLower(charset), "utf-16") {
			return r, nil
		}
		encoding, err := htmlindex.Get(charset)
		if err != nil {
			return nil, errors.New("the encoding is unknown; save the file as UTF-8")
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	return &scanner{path: path, decoder: decoder}
}

func (s *scanner) errorf(format string, args ...any) error {
	return input.Errorf(s.path, s.line, format, args...)
}

// next returns the next token, or nil at the end of a file in which every element was closed.
func (s *scanner) next() (xml.Token, error) {
	s.line, _ = s.decoder.InputPos()
	token, err := s.decoder.Token()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, s.explain(err)
	}
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > maxDepth {
			return nil, s.errorf("elements are nested deeper than the limit of %d", maxDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, nil
}

func (s *scanner) explain(err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	if !ok {
		return s.errorf("%s", strings.TrimPrefix(err.Error(), "xml: "))
	}
	s.line = syntax.Line
	switch {
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return s.errorf("the XML ends too early; the file is incomplete, so copy or download it again")
	case s.depth == 0:
		return s.errorf("this is not GraphML, which is XML with a <graphml> element: %s", syntax.Msg)
	}
	return s.errorf("the XML is malformed: %s", syntax.Msg)
}

// root visits the children of <graphml>, and checks that the file holds nothing else.
func (s *scanner) root(visit func(xml.StartElement) error) error {
	for found := false; ; {
		token, err := s.next()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case nil:
			if !found {
				return s.errorf("this is not GraphML: the file is empty, or has no <graphml> element")
			}
			return nil
		case xml.CharData:
			err = s.checkStrayText(bytes.TrimSpace(token), found)
		case xml.StartElement:
			if found {
				return s.errorf("a <%s> follows </graphml>; a file must hold one graph", token.Name.Local)
			}
			if token.Name.Local != "graphml" {
				return s.errorf("this is not GraphML: it starts with <%s>, not <graphml>", token.Name.Local)
			}
			found, err = true, s.children(visit)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scanner) checkStrayText(text []byte, afterRoot bool) error {
	switch {
	case len(text) == 0:
		return nil
	case afterRoot:
		return s.errorf("text follows </graphml>")
	case bytes.Contains(text, []byte("graph [")):
		return s.errorf("this is GML, not GraphML; the Topology Zoo has a .graphml file for each network too")
	}
	return s.errorf("this is not GraphML, which is XML with a <graphml> element")
}

// inside reads to the end of the open element. Visit must read each child to its end, and the text
// between children goes to w.
func (s *scanner) inside(visit func(xml.StartElement) error, w io.Writer) error {
	for {
		token, err := s.next()
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.StartElement:
			err = visit(token)
		case xml.CharData:
			_, err = w.Write(token)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scanner) children(visit func(xml.StartElement) error) error {
	return s.inside(visit, io.Discard)
}

func (s *scanner) skip(xml.StartElement) error { return s.children(s.skip) }

// text returns the open element's own text on one line, with single spaces, so that it can be typed.
func (s *scanner) text() (string, error) {
	var raw, text strings.Builder
	if err := s.inside(s.skip, &raw); err != nil {
		return "", err
	}
	for word := range strings.FieldsSeq(raw.String()) {
		if text.Len() > 0 {
			text.WriteByte(' ')
		}
		if text.WriteString(word); text.Len() > maxValue {
			return "", s.errorf("a value is longer than the limit of %d bytes", maxValue)
		}
	}
	return text.String(), nil
}
