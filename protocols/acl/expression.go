package acl

import (
	"fmt"
	"strings"
	"time"
)

// Kind is the form of an [Expression].
type Kind uint8

// The forms of an expression.
const (
	Absent Kind = iota
	Word
	String
	Number
	DateTime
	List
)

// Expression is the value of a parameter.
type Expression struct {
	Kind Kind
	// Text is a string's content, or the spelling of a word, number or date-time.
	Text  string
	Items []Expression
}

// Time returns the instant that a date-time names. One with a sign counts from now, and one
// without the letter Z is in now's zone.
func (e Expression) Time(now time.Time) (time.Time, error) {
	if e.Kind != DateTime || !isDateTime(e.Text) {
		return time.Time{}, fmt.Errorf("%.40q is not a date-time", e.Text)
	}
	text, zone := unsigned(e.Text), now.Location()
	if text != e.Text {
		return relative(now, e.Text[0] == '-', text), nil
	}
	if strings.EqualFold(text[dateTimeLength:], "Z") {
		zone = time.UTC
	}
	return time.ParseInLocation(dateTimeLayout, text[:8]+"T"+text[9:15]+"."+text[15:18], zone)
}

func relative(now time.Time, back bool, text string) time.Time {
	field := func(from, to int) (n int) {
		for _, digit := range text[from:to] {
			n = 10*n + int(digit-'0')
		}
		if back {
			return -n
		}
		return n
	}
	seconds := (field(9, 11)*60+field(11, 13))*60 + field(13, 15)
	return now.AddDate(field(0, 4), field(4, 6), field(6, 8)).Add(time.Duration(seconds*1000+field(15, 18)) * time.Millisecond)
}

// AppendDateTime appends t in UTC, cut to the millisecond.
func AppendDateTime(dst []byte, t time.Time) []byte {
	dst = t.UTC().AppendFormat(dst, dateTimeLayout)
	point := len(dst) - len(".000")
	return append(append(dst[:point], dst[point+1:]...), 'Z')
}

const (
	// Go's layouts need the point that ACL leaves out.
	dateTimeLayout = "20060102T150405.000"
	dateTimeLength = len(dateTimeLayout) - 1
)

// classify returns the kind of a bare token, or Absent if the grammar has none for it.
func classify(token string) Kind {
	switch {
	case token == "":
		return Absent
	case token[0] > '9' && token[0] != '@':
		return Word
	case isNumber(token):
		return Number
	case isDateTime(token):
		return DateTime
	case strings.IndexByte(`"#-@0123456789`, token[0]) >= 0:
		return Absent
	}
	return Word
}

func isNumber(s string) bool {
	rest, digits := skipDigits(unsigned(s))
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		var decimals int
		rest, decimals = skipDigits(fraction)
		digits += decimals
	}
	if digits > 0 && rest != "" && (rest[0] == 'e' || rest[0] == 'E') {
		rest, digits = skipDigits(unsigned(rest[1:]))
	}
	return digits > 0 && rest == ""
}

func isDateTime(s string) bool {
	rest, date := skipDigits(unsigned(s))
	if date != len("YYYYMMDD") || rest == "" || lower(rest[0]) != 't' {
		return false
	}
	zone, clock := skipDigits(rest[1:])
	return clock == len("hhmmssmmm") && (zone == "" || len(zone) == 1 && 'a' <= lower(zone[0]) && lower(zone[0]) <= 'z')
}

func lower(letter byte) byte { return letter | ('a' - 'A') }

func unsigned(s string) string {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[1:]
	}
	return s
}

func skipDigits(s string) (rest string, n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return s[n:], n
}
