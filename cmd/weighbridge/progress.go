package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/weighbridge/weighbridge/measure"
)

const (
	// progressDelay keeps the bar from flashing up for a quick job.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	progressSteps    = 1000
	// barColumns is the terminal width that the percentage and the narrowest progress bar need.
	barColumns = 12
)

// showProgress draws a bar if stderr is a terminal. Once stop returns, the bar is gone.
func showProgress(stderr io.Writer, progress *measure.Progress) (stop func()) {
	terminal := asTerminal(stderr)
	if terminal == nil || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	stopped, erased := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(erased)
		line := progressLine{terminal: terminal, start: time.Now()}
		defer line.erase()
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-stopped:
				return
			case <-time.After(wait):
				line.draw(progress.Position())
			}
		}
	}()
	return func() {
		close(stopped)
		<-erased
	}
}

// progressLine draws a progress bar, or a spinner while the total size is unknown. It ignores write errors.
type progressLine struct {
	terminal *os.File
	start    time.Time
	bar      *progressbar.ProgressBar
	sized    bool
}

func (l *progressLine) draw(at measure.Position) {
	sized := at.Bytes > 0
	if l.bar == nil || sized != l.sized {
		l.erase()
		l.sized = sized
		steps := -1 // a spinner
		if sized {
			steps = progressSteps
		}
		l.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(l.terminal), progressbar.OptionSetWidth(20),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	text := describePosition(at, time.Since(l.start))
	// A line that wraps cannot be redrawn.
	if columns, _, err := term.GetSize(int(l.terminal.Fd())); err == nil && columns > 0 {
		text = text[:min(len(text), max(0, columns-barColumns))]
	}
	l.bar.Describe(text)
	if l.sized {
		// The library stops redrawing a bar that is full, so stay one step short.
		_ = l.bar.Set(min(int(float64(at.BytesDone)/float64(at.Bytes)*progressSteps), progressSteps-1))
	}
	// Return to the line's start: a ^C echoed at its end would wrap, and leave the bar on the screen.
	fmt.Fprint(l.terminal, "\r")
}

func (l *progressLine) erase() {
	if l.bar != nil {
		_ = l.bar.Clear()
	}
}

// describePosition gives the bytes read, the average speed since the job began, and the time left.
func describePosition(at measure.Position, elapsed time.Duration) string {
	speed := float64(at.BytesDone) / elapsed.Seconds()
	parts := []string{humanize.Bytes(uint64(at.BytesDone)), humanize.Bytes(uint64(speed)) + "/s"}
	if at.Bytes > 0 {
		parts[0] += " of " + humanize.Bytes(uint64(at.Bytes))
	}
	if at.BytesDone > 0 && at.Bytes > at.BytesDone {
		left := time.Duration(float64(at.Bytes-at.BytesDone)/speed+1) * time.Second
		parts = append(parts, left.String()+" left")
	}
	if at.Files > 1 {
		parts = append(parts, fmt.Sprintf("%d/%d files", at.FilesDone, at.Files))
	}
	return strings.Join(parts, ", ")
}

// asTerminal is nil for a stream that is not a terminal.
func asTerminal(stream any) *os.File {
	if file, ok := stream.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}
