// Package suggest words the hint that follows an unknown name.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const mostListed = 16

// Hint names the known word nearest to the given one or, if none is near, lists them.
func Hint(word string, known []string) string {
	word = strings.ToLower(word)
	best, least := "", len(word)/3+2
	for _, k := range known {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(k)); d < least && d < len(word) {
			best, least = k, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(known) > mostListed {
		known = append(slices.Clone(known[:mostListed]), "...")
	}
	return "choose from " + strings.Join(known, ", ")
}
