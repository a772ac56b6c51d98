package protocols

// JSON lets any field be missing. Agents rely on two things, which the types themselves declare:
// a pointer is set unless its tag has omitempty or omitzero, and a value with a Valid method is valid.
// A field with no tag is not part of a message, and may be missing. Maps are not looked into.

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// A check is nil for a type that can hold nothing wrong.
type check func(reflect.Value) error

type enumeration interface{ Valid() bool }

var (
	checks     sync.Map // a check for each reflect.Type
	errMissing = errors.New("missing")
)

func checkComplete(v reflect.Value) error {
	c, known := checks.Load(v.Type())
	if !known {
		c = checkOf(v.Type(), false, map[reflect.Type]bool{})
		checks.Store(v.Type(), c)
	}
	if c := c.(check); c != nil {
		return c(v)
	}
	return nil
}

// checkOf builds the check for a type within the given structs.
func checkOf(t reflect.Type, required bool, within map[reflect.Type]bool) check {
	switch {
	case t.Kind() == reflect.Pointer:
		return checkOfPointer(checkOf(t.Elem(), true, within), required)
	case t.Implements(reflect.TypeFor[enumeration]()):
		return checkOfEnumeration(required)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return checkOfItems(checkOf(t.Elem(), true, within))
	case t.Kind() != reflect.Struct || t == reflect.TypeFor[Agent]():
		return nil
	case within[t]: // it contains itself, so its check is looked up when needed
		return checkComplete
	}
	within[t] = true
	defer delete(within, t)
	return checkOfStruct(t, within)
}

func checkOfPointer(target check, required bool) check {
	return func(v reflect.Value) error {
		switch {
		case v.IsNil() && required:
			return errMissing
		case v.IsNil() || target == nil:
			return nil
		}
		return target(v.Elem())
	}
}

func checkOfEnumeration(required bool) check {
	return func(v reflect.Value) error {
		switch {
		case v.Addr().Interface().(enumeration).Valid(), v.IsZero() && !required:
			return nil
		case v.IsZero():
			return errMissing
		}
		return fmt.Errorf("unknown value %.40q", fmt.Sprint(v))
	}
}

func checkOfItems(item check) check {
	if item == nil {
		return nil
	}
	return func(v reflect.Value) error {
		for i := range v.Len() {
			if err := item(v.Index(i)); err != nil {
				return fmt.Errorf("%d: %w", i, err)
			}
		}
		return nil
	}
}

func checkOfStruct(t reflect.Type, within map[reflect.Type]bool) check {
	type field struct {
		index int
		path  string
		check check
	}
	var fields []field
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		if tag == "-" || !f.IsExported() {
			continue
		}
		if c := checkOf(f.Type, tag != "" && !strings.Contains(tag, ",omit"), within); c != nil {
			path := f.Name + ": "
			if f.Anonymous {
				path = ""
			}
			fields = append(fields, field{f.Index[0], path, c})
		}
	}
	if fields == nil {
		return nil
	}
	return func(v reflect.Value) error {
		for _, f := range fields {
			if err := f.check(v.Field(f.index)); err != nil {
				return fmt.Errorf("%s%w", f.path, err)
			}
		}
		return nil
	}
}
