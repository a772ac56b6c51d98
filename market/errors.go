package market

import "errors"

var (
	// ErrFaultyPart reports a strategy, a pricing rule or a part of a policy that panicked or returned
	// nonsense. The error that wraps it names the part.
	ErrFaultyPart = errors.New("a strategy or policy failed")
	// ErrPanic reports that a function of yours panicked.
	ErrPanic = errors.New("panic")
)
