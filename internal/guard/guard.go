// Package guard stands between the agents and the strategies and policies that users write. A part
// that panics or returns nonsense is reported by name, and the agent gets an answer that it can bear
// until its host stops it.
package guard

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/gridmarket-go/gridmarket/market"
)

// Report is told of each fault, as an error that matches [market.ErrFaultyPart].
type Report func(error)

// Raise is the Report of a guard that only adds a name. A guard around it reports the fault unchanged.
func Raise(err error) { panic(err) }

// Ignore is the Report for a question that is put to a part ahead of a run, which will find the same fault.
func Ignore(error) {}

// part is one guarded function.
type part struct {
	name   string
	report Report
}

func (p part) nonsense(format string, args ...any) {
	p.report(fmt.Errorf("%w: %s %s", market.ErrFaultyPart, p.name, fmt.Sprintf(format, args...)))
}

// contain must be deferred.
func (p part) contain() {
	cause := recover()
	if err, ok := cause.(error); ok && errors.Is(err, market.ErrFaultyPart) {
		p.report(err)
	} else if cause != nil {
		p.report(fmt.Errorf("%w: %s had a %w at %s: %v", market.ErrFaultyPart, p.name, market.ErrPanic, panicSite(), cause))
	}
}

// panicSite returns the file and line of the panic that contain has recovered from.
func panicSite() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		if f, more := frames.Next(); !more || !strings.HasPrefix(strings.TrimPrefix(f.Function, "internal/"), "runtime") {
			return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		}
	}
}

// nameOf returns a function's name as Go code would write it.
func nameOf(function any) string {
	return path.Base(runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name())
}
