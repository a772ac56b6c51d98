package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/gridmarket-go/gridmarket/internal/input"
)

// maxValue bounds what is held at once. A JSON file is often one line, so the limit on lines cannot.
const maxValue = 16 << 20

// jsonStream walks a JSON text one value at a time, and keeps the builder's line at that value's start.
type jsonStream struct {
	b       *builder
	decoder *json.Decoder
	source  io.Reader
	// taken counts the bytes read, and breaks are the offsets of those line breaks not yet passed.
	taken, passed int64
	breaks        []int64
	raw           json.RawMessage
}

func newJSONStream(b *builder, text io.Reader) *jsonStream {
	s := &jsonStream{b: b, source: text}
	s.decoder, b.line = json.NewDecoder(s), 1
	return s
}

func (s *jsonStream) Read(p []byte) (int, error) {
	if s.taken-s.passed > maxValue {
		return 0, s.b.errorf("a value is longer than the limit of %d MiB", maxValue>>20)
	}
	n, err := s.source.Read(p)
	for i, c := range p[:n] {
		if c == '\n' {
			s.breaks = append(s.breaks, s.taken+int64(i))
		}
	}
	s.taken += int64(n)
	return n, err
}

func (s *jsonStream) pass(offset int64) {
	for s.passed = offset; len(s.breaks) > 0 && s.breaks[0] < offset; s.breaks = s.breaks[1:] {
		s.b.line++
	}
}

func (s *jsonStream) token() (json.Token, error) {
	token, err := s.decoder.Token()
	if err != nil {
		return nil, s.explain(err)
	}
	s.pass(s.decoder.InputOffset())
	return token, nil
}

// decode reads the next value. what names it, should it not be an object where one is needed.
func (s *jsonStream) decode(into any, what string) error {
	if err := s.decoder.Decode(&s.raw); err != nil {
		return s.explain(err)
	}
	s.pass(s.decoder.InputOffset() - int64(len(s.raw)))
	if json.Unmarshal(s.raw, into) != nil {
		return s.b.errorf("%s must be an object, not %.40s", what, s.raw)
	}
	return nil
}

// each calls visit, which must read one value, for each member of an object or list. A list's keys are empty.
func (s *jsonStream) each(open json.Delim, what string, visit func(key string) error) error {
	if token, err := s.token(); err != nil {
		return err
	} else if token != open {
		return s.b.errorf("%s must begin with %v", what, open)
	}
	for s.decoder.More() {
		var key string
		if open == '{' {
			token, err := s.token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err := s.token()
	return err
}

func (s *jsonStream) end() error {
	_, err := s.decoder.Token()
	if errors.Is(err, io.EOF) {
		return nil
	} else if _, ok := errors.AsType[*input.Error](err); ok {
		return err
	}
	s.pass(s.decoder.InputOffset())
	return s.b.errorf("there is more after the closing brace; a Batsim workload is one object with nb_res, jobs and profiles")
}

func (s *jsonStream) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.pass(s.taken - 1)
		return s.b.errorf("the JSON ends too early; the file is incomplete, so copy or download it again")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return err
	}
	// A decoder's errors do not count the bytes of tokens, so the fault is found again in what it has left.
	offset := s.decoder.InputOffset()
	rest, _ := io.ReadAll(s.decoder.Buffered())
	if again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(any))); ok && again.Error() == err.Error() {
		offset += again.Offset - 1
	} else {
		offset += int64(len(rest) - len(bytes.TrimLeft(rest, " \t\r\n")))
	}
	s.pass(offset)
	return s.b.errorf("not valid JSON: %w", err)
}

// scalar is a JSON value as text, so that 7 and "7" are the same. Null is empty.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		err := json.Unmarshal(raw, (*string)(s))
		*s = scalar(strings.TrimSpace(string(*s)))
		return err
	}
	if string(raw) != "null" {
		*s = scalar(raw)
	}
	return nil
}
