package manifest

import (
	"reflect"
	"testing"

	"github.com/gridmarket-go/gridmarket/configs"
	"github.com/gridmarket-go/gridmarket/internal/outdir"
	"github.com/gridmarket-go/gridmarket/internal/scenario"
	"github.com/gridmarket-go/gridmarket/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestBuiltInScenariosGiveTheSameResultsFromTheirManifests(t *testing.T) {
	for _, name := range configs.Names() {
		t.Run(name, func(t *testing.T) {
			file := must(scenario.Load(name, []scenario.Setting{{Key: "seed", Value: "18446744073709551615"}}))
			if must(file.Outline()).Jobs > 2000 {
				t.Skip("too large to run twice")
			}
			dir := t.TempDir()
			folder := must(outdir.Open(dir))
			defer folder.Discard()
			folder.Describe(must(New(dir, "run", []string{file.Policy}, file)))
			if err := folder.Commit(); err != nil {
				t.Fatal(err)
			}
			restored := must(must(Load(dir)).Scenario())
			got, want := must(sim.Run(t.Context(), restored.Scenario, sim.Watch{})), must(sim.Run(t.Context(), file.Scenario, sim.Watch{}))
			if !reflect.DeepEqual(got.Summary, want.Summary) {
				t.Errorf("got %+v, want %+v", got.Summary, want.Summary)
			}
		})
	}
}
