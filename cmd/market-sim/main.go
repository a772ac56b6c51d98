// Command market-sim simulates a market for computers, and compares it with other ways to share them.
package main

import "github.com/gridmarket-go/gridmarket/marketsim"

func main() { marketsim.Main() }
