// Package market holds the values that gridmarket trades in, and the rules that decide a trade:
// which offer wins a tender, which bids win an auction, and at what price.
//
// It sends no messages and reads no clock. Bids, asks and prices are a [Rate] per core-hour of a
// core of speed 1, so that resources of different speeds compare directly.
package market
