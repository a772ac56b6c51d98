package main

func Example() {
	main()
	// Output:
	// hybrid: a mean wait of 1695 s, 0.0 jobs unserved
	// fifo: a mean wait of 3671 s, 0.0 jobs unserved
}
