package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeap is what the heap of a command may grow to before garbage is collected.
// By default a small heap is collected every few megabytes, which costs an index a tenth of its time.
const leastHeap = 64 << 20

// collectLater sets the collector's pace anew after each collection.
func collectLater() {
	const usual, firstHeap = 100, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usual, int(leastHeap*usual/max(firstHeap, live[0].Value.Uint64()))-usual))
	runtime.AddCleanup(new(*int), func(struct{}) { collectLater() }, struct{}{})
}
