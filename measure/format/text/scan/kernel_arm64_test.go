//go:build !noasm

package scan

import "testing"

// Every arm64 CPU has NEON, so the other tests must have run it.
func TestNEONIsChosen(t *testing.T) {
	name := chosenKernel().name
	if name != "neon" {
		t.Fatalf("the kernel is %s", name)
	}
}
