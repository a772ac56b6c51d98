// Package slurm submits, follows and cancels jobs in one partition of a Slurm cluster, and reads what
// room that has. It needs only the commands that any user has, and no accounting database.
//
// A job is known by its name, not by its id, so that it can be found after a lost reply or a restart.
package slurm
