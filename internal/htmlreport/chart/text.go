package chart

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	prettytext "github.com/jedib0t/go-pretty/v6/text"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

const (
	titleSize = 11
	textSize  = 10
	smallSize = 9
	// middle centres small letters and figures on a line; gonum's own centre leaves them high.
	middle text.YAlignment = -0.42
)

func lettering(size vg.Length) text.Style {
	return text.Style{Color: Ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

var textElement = regexp.MustCompile(`(<text [^>]*font-size:(\d+)px[^>]*)>([^<]+)<`)

// pinWidths holds each text of an SVG to the width that was measured for it, so that a reader who has
// only a wider font still gets the same layout. Scripts that the measured font lacks are left alone.
func pinWidths(svg string) string {
	return textElement.ReplaceAllStringFunc(svg, func(element string) string {
		parts := textElement.FindStringSubmatch(element)
		size, _ := strconv.Atoi(parts[2])
		words := html.UnescapeString(parts[3])
		if strings.TrimSpace(words) != words || strings.ContainsFunc(words, func(r rune) bool { return !unicode.In(r, unicode.Latin, unicode.Common) }) {
			return element
		}
		return fmt.Sprintf(`%s textLength="%.1f" lengthAdjust="spacingAndGlyphs">%s<`, parts[1], lettering(vg.Length(size)).Width(words), parts[3])
	})
}

// Clean replaces what XML does not allow, what breaks a line, and what reverses the text after it.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == 0xfffe || r == 0xffff {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Label makes a user's words fit to be drawn in about so many characters. It keeps both ends of a
// long name, since similar names tend to differ in the last part.
func Label(s string, most int) string {
	letters := []rune(Clean(s))
	if prettytext.StringWidthWithoutEscSequences(string(letters)) > len(letters) {
		most = most * 6 / 10
	}
	if len(letters) > most {
		letters = []rune(string(letters[:most/2]) + "…" + string(letters[len(letters)-(most-1)/2:]))
	}
	// The font that is measured lacks the wide scripts. Spaces make up their width, and are not drawn.
	label := string(letters)
	return label + strings.Repeat(" ", max(prettytext.StringWidthWithoutEscSequences(label)-len(letters), 0))
}
