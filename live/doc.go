// Package live runs the market's agents inside your own protoactor ActorSystem, on the wall clock,
// to place your tasks on your functions. It needs no server and stores nothing.
//
// Make a [Grid] with [New], give it workers with [Grid.AddWorker], and [Grid.Submit] jobs. A job goes
// to the cheapest worker with room for its cores, memory and GPUs. When there is not room for all,
// the highest bid goes first, and a reservation keeps wide jobs from starving.
//
// [Node], [Host] and [StopAll] are the layer below a Grid. Only a program that trades with agents in
// other processes needs them.
package live
