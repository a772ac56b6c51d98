package agents_test

import (
	"go/ast"
	"go/types"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Agents replay exactly only while they take time, chance and concurrency from their host alone.
func TestAgentsUseNothingThatVariesBetweenRuns(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, "./...", "../market", "../protocols")
	if err != nil || packages.PrintErrors(loaded) > 0 || len(loaded) < 4 {
		t.Fatal("cannot load the packages: ", err)
	}
	for _, p := range loaded {
		for _, file := range p.Syntax {
			for n := range ast.Preorder(file) {
				if what := impurity(p.TypesInfo, n); what != "" {
					t.Errorf("%v uses %s", p.Fset.Position(n.Pos()), what)
				}
			}
		}
	}
}

var impure = map[string][]string{
	"time":                   {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "NewTimer", "NewTicker", "Tick"},
	"maps":                   {"All", "Keys", "Values"},
	"github.com/google/uuid": {"New", "NewString", "NewRandom"},
	"github.com/asynkron/protoactor-go/actor": {"RequestFuture", "NewFuture", "SetReceiveTimeout", "Spawn"},
}

func impurity(info *types.Info, n ast.Node) string {
	switch n := n.(type) {
	case *ast.GoStmt, *ast.SelectStmt, *ast.ChanType:
		return "a goroutine or channel"
	case *ast.RangeStmt:
		if _, isMap := info.TypeOf(n.X).Underlying().(*types.Map); isMap {
			return "the order of a map"
		}
	case *ast.Ident:
		f, ok := info.Uses[n].(*types.Func)
		if !ok || f.Pkg() == nil {
			return ""
		}
		globalRandom := f.Pkg().Name() == "rand" && f.Signature().Recv() == nil
		if globalRandom || slices.Contains(impure[f.Pkg().Path()], f.Name()) {
			return f.FullName()
		}
	}
	return ""
}
