//go:build !linux

package main

import "os"

func forgetOwnPeak() {}

// peakRSS is measured only on Linux.
func peakRSS(*os.ProcessState) (bytes int64) { return 0 }
