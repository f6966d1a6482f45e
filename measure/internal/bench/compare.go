package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// comparison holds the median time and speed ratio of the timed runs, and their highest memory use.
type comparison struct {
	seconds, ratio float64
	peakBytes      int64
}

// compare alternates the two programs, so that a busy moment slows both. Every count is checked.
func compare(c config, path string, records int64) (comparison, error) {
	var seconds, ratios []float64
	var peakBytes int64
	for range 1 + c.runs {
		_, wcSeconds, err := timed(exec.Command("wc", "-l", path))
		if err != nil {
			return comparison{}, err
		}
		count := exec.Command(c.binary, "count", "-q", path)
		resetPeakRSS()
		output, ourSeconds, err := timed(count)
		if err != nil {
			return comparison{}, err
		}
		if output != strconv.FormatInt(records, 10) {
			return comparison{}, fmt.Errorf("counted %q records, but %d were written", output, records)
		}
		seconds, ratios = append(seconds, ourSeconds), append(ratios, wcSeconds/ourSeconds)
		peakBytes = max(peakBytes, peakRSS(count.ProcessState))
	}
	// The first pair only warms the caches.
	return comparison{seconds: median(seconds[1:]), ratio: median(ratios[1:]), peakBytes: peakBytes}, nil
}

func timed(cmd *exec.Cmd) (output string, seconds float64, err error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return "", 0, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(stdout.String()), time.Since(start).Seconds(), nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
