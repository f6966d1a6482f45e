package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// writeResult takes a closed pipe to mean that the reader has seen enough.
func writeResult(stdout io.Writer, text string) error {
	if text == "" {
		return nil
	}
	if _, err := io.WriteString(stdout, text); err != nil && !isClosedPipe(err) {
		return fmt.Errorf("the result was not written: %w", err)
	}
	return nil
}

func isClosedPipe(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	if runtime.GOOS == "windows" {
		const brokenPipe, noData, pipeNotConnected = 109, 232, 233 // Go maps none of them to EPIPE.
		return errno == brokenPipe || errno == noData || errno == pipeNotConnected
	}
	return errno == syscall.EPIPE
}

func jsonLine(value any) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return printableJSON(string(data)) + "\n", nil
}

// writeNotes puts the failures last, where a long list of findings cannot push them off the screen.
func writeNotes(stderr io.Writer, outcomes []weight.Outcome) {
	out := bufio.NewWriter(stderr)
	for _, outcome := range outcomes {
		for _, finding := range outcome.Findings {
			fmt.Fprintln(out, printable(outcome.Path+": note: "+finding.Message+findingPlaces(finding)))
		}
	}
	for _, outcome := range outcomes {
		if outcome.Status != storage.StatusOK {
			fmt.Fprintln(out, printable(outcome.Path+": error: "+outcome.Error))
		}
	}
	_ = out.Flush() // there is nowhere left to report this
}

func findingPlaces(finding weight.Finding) string {
	if len(finding.Lines) == 0 {
		return ""
	}
	return " (" + wording.FindingLines(finding, func(line int64) string { return strconv.FormatInt(line, 10) }, ", ") + ")"
}

// totalLabel says what a total covers, how much of that is in doubt, and what it leaves out.
func totalLabel(files, failed, inDoubt int) string {
	label := "total of " + plural(int64(files-failed), "file")
	if inDoubt > 0 {
		label += ", " + number(int64(inDoubt)) + " in doubt"
	}
	if failed > 0 {
		label += ", without " + number(int64(failed)) + " that failed"
	}
	return label
}

// formatName calls a delimited file by its delimiter, and any other by its kind, after its wrappings.
func formatName(format dialect.Format) string {
	names := []string{format.Packing, format.Encoding, kindName(format)}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ", ")
}

func kindName(format dialect.Format) string {
	if format.Kind != dialect.Delimited {
		return string(format.Kind)
	}
	switch format.Delimiter {
	case ",":
		return "comma"
	case ";":
		return "semicolon"
	case "\t":
		return "tab"
	case "|":
		return "pipe"
	case "":
		return "one column"
	default:
		return strconv.Quote(format.Delimiter)
	}
}

func number(n int64) string { return wording.Number(n) }

func plural(n int64, noun string) string { return wording.Plural(n, noun) }

func weighedName(outcome weight.Outcome) string {
	if outcome.InDoubt() {
		return outcome.Path + " (in doubt)"
	}
	return outcome.Path
}

// failedName carries the status into the table, for those who keep stdout and lose stderr.
func failedName(outcome weight.Outcome) string {
	return outcome.Path + " (" + strings.ReplaceAll(string(outcome.Status), "_", " ") + ")"
}
