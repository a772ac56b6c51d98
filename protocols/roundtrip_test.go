package protocols

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/market"
)

var everyone = []*Agent{{Name: "broker@hub"}, {Name: `1st "lab" (Mérida) 100% \`}, {Name: "+1"}, {Name: ""}}

func agentNamed(name string) *Agent {
	if i := slices.IndexFunc(everyone, func(a *Agent) bool { return a.Name == name }); i >= 0 {
		return everyone[i]
	}
	return nil
}

// filler gives every field a random value. A field of a type that it does not know fails the test.
type filler struct {
	*rand.Rand
	tb testing.TB
}

func pick[T any](f filler, choices ...T) T { return choices[f.IntN(len(choices))] }

func (f filler) message(kind string) Message {
	v := reflect.New(kinds[kind])
	f.fill(v.Elem(), false)
	m := v.Interface().(Message)
	m.Head().Sender, m.Head().Receiver = pick(f, everyone...), pick(f, everyone...)
	return m
}

func (f filler) fill(v reflect.Value, optional bool) {
	if optional && f.IntN(3) == 0 {
		return
	}
	if special := f.special(v.Type()); special != nil {
		v.Set(reflect.ValueOf(special))
		return
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(pick(f, 0, 1, -1, math.MaxInt64, math.MinInt64, int64(f.Uint64()), f.Int64N(1e12)*1e6))
	case v.CanUint():
		v.SetUint(pick(f, 0, math.MaxUint64, f.Uint64()))
	case v.CanFloat():
		v.SetFloat(f.float())
	case kind == reflect.Bool:
		v.SetBool(f.IntN(2) == 0)
	case kind == reflect.String:
		v.SetString(pick(f, "", "linux", `a\`, "\") :sender <\n\x00>", "näme 名"))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), false)
	case kind == reflect.Slice:
		for range f.IntN(3) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			f.fill(v.Index(v.Len()-1), false)
		}
	case kind == reflect.Map:
		for range f.IntN(2) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			f.fill(key, false)
			f.fill(value, false)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, value)
		}
	case kind == reflect.Struct:
		f.fillFields(v)
	default:
		f.tb.Fatalf("a message cannot carry a %v", v.Type())
	}
}

func (f filler) fillFields(v reflect.Value) {
	for field, value := range v.Fields() {
		switch {
		case !field.IsExported():
			f.tb.Fatalf("%v.%s is unexported, so no message can carry it", v.Type(), field.Name)
		case field.Type.Kind() != reflect.Func: // Resource.Staging stays with its host
			f.fill(value, strings.Contains(field.Tag.Get("json"), ",omit"))
		}
	}
}

func (f filler) float() float64 {
	return pick(f, 0, 0.1, -math.MaxFloat64, math.SmallestNonzeroFloat64, f.NormFloat64(), math.Exp(100*f.NormFloat64()))
}

func (f filler) special(t reflect.Type) any {
	switch reflect.Zero(t).Interface().(type) {
	case nil: // an interface
		return json.RawMessage(`{"n":18446744073709551615,"s":"\\\")"}`)
	case *Agent:
		return pick(f, everyone...)
	case ConversationID:
		return ConversationID{f.Uint64(), f.Uint64()}
	case Protocol:
		return Protocol(f.IntN(len(protocolNames)))
	case Performative:
		return pick(f, ActCFP, ActQueryRef)
	case Rejection:
		return pick(f, Outbid, Late, Withdrawn)
	case Scope:
		return pick(f, Best, All, Foremost, Any)
	case Want:
		return pick(f, Room, Reservation, Service)
	case market.Outcome:
		return market.Outcome(1 + f.IntN(int(market.Expired)))
	case market.Mechanism:
		return market.Mechanism(1 + f.IntN(int(market.ByQueue)))
	case market.Rate:
		return market.Rate(pick(f, f.float(), f.float(), math.Inf(1), math.Inf(-1)))
	}
	return nil
}

func TestEveryKindOfMessageReadsBackExactly(t *testing.T) {
	d := Decoder{Agent: agentNamed}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		t.Run(kind, func(t *testing.T) {
			for seed := range uint64(100) {
				m := filler{rand.New(rand.NewPCG(seed, 0)), t}.message(kind)
				text, err := AppendText(nil, m, market.Time(seed))
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				got, err := d.Decode(text)
				written := string(text)
				clear(text)
				if err != nil || !reflect.DeepEqual(got, m) {
					t.Fatalf("seed %d: %s\nreads as %+v, %v", seed, written, got, err)
				}
				stored, _ := json.Marshal(m)
				restored := reflect.New(kinds[kind]).Interface()
				if err := d.Unmarshal(stored, restored); err != nil || !reflect.DeepEqual(restored, m) {
					t.Fatalf("seed %d: stored as %s\nit reads as %+v, %v", seed, stored, restored, err)
				}
			}
		})
	}
}

func TestEveryMessageTypeIsAKind(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	messages := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && embedsHeader(spec) && spec.Name.Name != "OverlayNote" {
				if messages++; kinds[spec.Name.Name] == nil {
					t.Errorf("%s is missing from the table in kinds.go", spec.Name.Name)
				}
			}
		}
	}
	if messages != len(kinds) {
		t.Errorf("found %d types of message for %d kinds", messages, len(kinds))
	}
}

func embedsHeader(spec *ast.TypeSpec) bool {
	s, ok := spec.Type.(*ast.StructType)
	return ok && slices.ContainsFunc(s.Fields.List, func(f *ast.Field) bool {
		name, ok := f.Type.(*ast.Ident)
		return ok && f.Names == nil && (name.Name == "Header" || kinds[name.Name] != nil)
	})
}

// Whatever Decode accepts can be used, and sent on unchanged.
func FuzzDecode(f *testing.F) {
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		text, _ := AppendText(nil, filler{rand.New(rand.NewPCG(1, 0)), f}.message(kind), 0)
		// Apart, the two can change without breaking the count of bytes between them.
		header, counted, _ := strings.Cut(string(text), " :content #")
		_, content, _ := strings.Cut(counted, `"`)
		f.Add(header, strings.TrimSuffix(content, ")"))
	}
	d := Decoder{Agent: agentNamed}
	f.Fuzz(func(t *testing.T, header, content string) {
		m, err := d.Decode(withContent(header, content))
		if err != nil {
			return
		}
		m.Gist()
		text, err := Text(m, 0)
		if err != nil {
			t.Fatal(err)
		}
		again, err := d.Decode([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if textAgain, _ := Text(again, 0); textAgain != text {
			t.Fatalf("%s\nreads back as\n%s", text, textAgain)
		}
	})
}
