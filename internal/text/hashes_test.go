package text

import (
	"math/rand/v2"
	"testing"
)

func TestAHashSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var set HashSet
	for _, size := range []int{10, 5000, 300} {
		known := map[uint64]bool{}
		for range 2 * size {
			hash := random.Uint64N(uint64(size)) << 6 // many share a slot
			if set.Add(hash) == known[hash] {
				t.Fatalf("%d of %d is taken for the opposite", hash, size)
			}
			known[hash] = true
		}
		set.Reset()
	}
}
