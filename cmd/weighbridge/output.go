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

// writeResult writes to stdout. A closed pipe, as after "| head", is not an error.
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

// writeNotes prints findings and then failures, so that many findings cannot push a failure off the screen.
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
	_ = out.Flush() // An error on stderr has nowhere to be reported.
}

func findingPlaces(finding weight.Finding) string {
	if len(finding.Lines) == 0 {
		return ""
	}
	return " (" + wording.FindingLines(finding, func(line int64) string { return strconv.FormatInt(line, 10) }, ", ") + ")"
}

// totalLabel says what a total covers, how much of that is in doubt, and what it leaves out.
func totalLabel(noun string, files, failed, inDoubt int) string {
	label := "total of " + plural(int64(files-failed), noun)
	if inDoubt > 0 {
		label += ", " + number(int64(inDoubt)) + " in doubt"
	}
	if failed > 0 {
		label += ", without " + number(int64(failed)) + " that failed"
	}
	return label
}

// formatName gives a file's compression and encoding, and then its delimiter or its kind of format.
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

// failedName adds a failed file's status to its path, so that the table shows it even without stderr.
func failedName(outcome weight.Outcome) string {
	return outcome.Path + " (" + strings.ReplaceAll(string(outcome.Status), "_", " ") + ")"
}
