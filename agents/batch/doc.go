// Package batch is a site's own scheduling: what runs on each resource, when a waiting job could
// start there, and the queues that order the jobs pushed into the site. It sends no messages.
package batch
