package sampling

import (
	"testing"
	"time"
)

// ScaleWork divides the budget for unpacking until the test ends, so that a small file is treated as a large one is.
func ScaleWork(t testing.TB, divisor int64) {
	usual := workPerThread
	workPerThread /= time.Duration(divisor)
	t.Cleanup(func() { workPerThread = usual })
}
