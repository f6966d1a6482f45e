package main

import (
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

func TestDescribePosition(t *testing.T) {
	for want, at := range map[string]measure.Position{
		"0 B, 0 B/s":           {},
		"3.0 GB, 1.5 GB/s":     {Files: 1, BytesDone: 3e9},
		"0 B of 9.0 GB, 0 B/s": {Files: 1, Bytes: 9e9},
		"3.0 GB of 8.0 GB, 1.5 GB/s, 4s left, 2/5 files": {Files: 5, FilesDone: 2, Bytes: 8e9, BytesDone: 3e9},
	} {
		got := describePosition(at, 2*time.Second)
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
