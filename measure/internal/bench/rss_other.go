//go:build !linux

package main

import "os"

func resetPeakRSS() {}

// peakRSS is measured only on Linux.
func peakRSS(*os.ProcessState) (bytes int64) { return 0 }
