// Package acl reads and writes FIPA's agent communication language in its string encoding (SC00070).
// It knows the syntax alone, so it reads the messages of any agent platform.
//
// Like JADE, it ignores the case of keywords, takes a word as content and a string as a name, and
// keeps the last value of a standard parameter that is given twice.
package acl

import (
	"slices"
	"strings"
)

const (
	// MaxSize is the length in bytes of the longest message that is read.
	MaxSize = 1 << 20
	// MaxDepth is how deeply parentheses may nest, the message's own included.
	MaxDepth = 32
)

// Message is a communicative act. Only Performative is required; a zero field is an absent parameter.
type Message struct {
	// Performative is in lower case.
	Performative       string
	Sender             *Identifier
	Receivers, ReplyTo []Identifier
	Content            string
	Protocol           string
	// ReplyBy is a [DateTime].
	ReplyBy                              Expression
	Language, Encoding, Ontology         Expression
	ConversationID, ReplyWith, InReplyTo Expression
	UserDefined                          Parameters
}

// Identifier names an agent, and may say how to reach it.
type Identifier struct {
	Name        string
	Addresses   []string
	Resolvers   []Identifier
	UserDefined Parameters
}

// Parameter is a user-defined parameter. Its Name leaves out the leading ":X-".
type Parameter struct {
	Name  string
	Value Expression
}

// Parameters are in the order of the text.
type Parameters []Parameter

// Get returns the last value with that name, in any case, or the zero Expression.
func (ps Parameters) Get(name string) Expression {
	for _, p := range slices.Backward(ps) {
		if strings.EqualFold(p.Name, name) {
			return p.Value
		}
	}
	return Expression{}
}

var performatives = []string{
	"accept-proposal", "agree", "cancel", "cfp", "confirm", "disconfirm", "failure", "inform", "inform-if", "inform-ref",
	"not-understood", "propagate", "propose", "proxy", "query-if", "query-ref", "refuse", "reject-proposal",
	"request", "request-when", "request-whenever", "subscribe",
}

// IsPerformative reports whether FIPA's library has an act of this name, in lower case.
func IsPerformative(name string) bool { return slices.Contains(performatives, name) }
