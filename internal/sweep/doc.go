// Package sweep compares policies at every combination of the values of some scenario keys.
//
// The unit of work is the trial: one replication of one point, under every policy. Trials are
// numbered point by point. Each is appended to a journal as it finishes, and the results are always
// written from the journals, in the trials' order. They are therefore the same however the work was
// interrupted or split.
package sweep
