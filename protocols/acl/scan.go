package acl

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// SyntaxError says where and why a text is not ACL. Lines and columns count from 1, columns in characters.
type SyntaxError struct {
	Line, Column int
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// scanner reads tokens. After its first error it is at the end of the text, so callers need not check each step.
type scanner struct {
	text  string
	at    int
	depth int
	// cut says that the text goes on, beyond the limit on a message's size.
	cut bool
	err error
}

const tooLong = "the message is longer than 1 MiB"

func (s *scanner) fail(at int, format string, args ...any) {
	if s.err == nil {
		cause := fmt.Sprintf(format, args...)
		if s.cut && s.at == len(s.text) {
			cause = tooLong
		}
		before := s.text[:at]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		s.err = &SyntaxError{strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, cause}
	}
	s.at = len(s.text)
}

// expected fails with what stands at the given place instead.
func (s *scanner) expected(at int, what string) {
	if at == len(s.text) {
		s.fail(at, "expected %s, but the text ends", what)
		return
	}
	s.fail(at, "expected %s, found %.40q", what, s.text[at:max(s.endOfToken(at), at+1)])
}

// next moves to the start of the next token, and returns that place.
func (s *scanner) next() int {
	for s.at < len(s.text) && s.text[s.at] <= ' ' {
		s.at++
	}
	return s.at
}

// peek returns the first byte of the next token, or 0 at the end.
func (s *scanner) peek() byte {
	if s.next() == len(s.text) {
		return 0
	}
	return s.text[s.at]
}

func (s *scanner) open(what string) {
	switch {
	case s.peek() != '(':
		s.expected(s.at, what)
	case s.depth == MaxDepth:
		s.fail(s.at, "parentheses nest more than %d deep", MaxDepth)
	default:
		s.at++
		s.depth++
	}
}

// more reports whether the open list has another item, and otherwise closes it.
func (s *scanner) more() bool {
	switch s.peek() {
	case 0:
		s.expected(s.at, `")"`)
	case ')':
		s.at++
		s.depth--
	default:
		return true
	}
	return false
}

func endsToken(b byte) bool { return b <= ' ' || b == '(' || b == ')' }

func (s *scanner) endOfToken(at int) int {
	for at < len(s.text) && !endsToken(s.text[at]) {
		at++
	}
	return at
}

// bare reads up to the next space or parenthesis.
func (s *scanner) bare() string {
	start := s.next()
	s.at = s.endOfToken(start)
	return s.text[start:s.at]
}

// atom reads any expression but a list.
func (s *scanner) atom(what string) Expression {
	switch s.peek() {
	case '"':
		return Expression{Kind: String, Text: s.quoted()}
	case '#':
		return Expression{Kind: String, Text: s.counted()}
	}
	start, token := s.next(), s.bare()
	kind := classify(token)
	if token == "" {
		s.expected(start, what)
	} else if kind == Absent {
		s.fail(start, "%.40q must be quoted: a word cannot start with %q", token, token[0])
	}
	return Expression{Kind: kind, Text: token}
}

// quoted reads a string whose only escape is \". A backslash before anything else stands for itself.
func (s *scanner) quoted() string {
	start := s.at
	for s.at++; s.at < len(s.text); s.at++ {
		if s.text[s.at] == '"' && s.text[s.at-1] != '\\' {
			s.at++
			return strings.ReplaceAll(s.text[start+1:s.at-1], `\"`, `"`)
		}
	}
	s.fail(start, "the string has no closing quote")
	return ""
}

// counted reads a string such as #5"hello.
func (s *scanner) counted() string {
	start := s.at
	rest, digits := skipDigits(s.text[start+1:])
	rest, hasQuote := strings.CutPrefix(rest, `"`)
	if digits == 0 || !hasQuote {
		s.expected(start, `a counted string such as #5"hello`)
		return ""
	}
	count := s.text[start+1:][:digits]
	length, err := strconv.Atoi(count)
	if err != nil || length > len(rest) {
		s.at = len(s.text)
		s.fail(start, "the string counts %.20s bytes, but only %d follow", count, len(rest))
		return ""
	}
	s.at = len(s.text) - len(rest) + length
	return rest[:length]
}
