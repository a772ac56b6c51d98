package report

import (
	"slices"

	"github.com/gridmarket-go/gridmarket/sim"
)

// Sweep is a comparison at each combination of the values of some scenario keys.
type Sweep struct {
	Scenario string   `json:"scenario"`
	Policies []string `json:"policies"`
	// Keys are the varied ones, as the user wrote them.
	Keys []string `json:"keys"`
	// Points come with the last key varying fastest.
	Points []SweepPoint `json:"points"`
}

// SweepPoint is one combination.
type SweepPoint struct {
	// Values has one for each key, as the user wrote it.
	Values []string `json:"values"`
	// Comparison has no Summaries.
	Comparison *sim.Comparison `json:"comparison"`
}

// Caveats gathers those of all the points, each once.
func (s *Sweep) Caveats() (sentences []string) {
	for _, point := range s.Points {
		for _, caveat := range Caveats(point.Comparison) {
			if !slices.Contains(sentences, caveat) {
				sentences = append(sentences, caveat)
			}
		}
	}
	return sentences
}
