package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// resetPeakRSS is needed because Linux starts a child's peak memory at its parent's, and the generator
// can take more memory than the program under test. See clear_refs in proc(5).
func resetPeakRSS() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // on failure the figure is only too high
}

func peakRSS(state *os.ProcessState) (bytes int64) {
	return state.SysUsage().(*syscall.Rusage).Maxrss << 10
}
