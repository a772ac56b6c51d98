// Package jail runs users' programs isolated from the node and from each other, and within limits.
//
// A worker calls [Open], which starts its own binary again as a warden: a process that holds no keys,
// starts every job, and ends them all when its pipe from the worker closes. So leases hold while the
// worker is frozen, and jobs end however it dies.
//
// On Linux each job has a Landlock domain of its own, and its main process is a child subreaper. While that
// process lives, the job is therefore exactly its descendants. When it exits they fall to the warden, which
// kills every child that it did not start. Jobs also inherit the warden's seccomp filter, which refuses some of
// what Landlock lets through. Elsewhere there is no isolation, and a job is a process group.
package jail
