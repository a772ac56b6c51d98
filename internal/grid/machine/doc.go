// Package machine tells a worker about its computer: how large it is, how busy, and when its owner lends it.
package machine
