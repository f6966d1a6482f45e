package detect

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	unpack     = "unpack it first"
	decrypt    = "decrypt it first"
	export     = "export its data as CSV"
	restore    = "restore it, and export its tables as CSV"
	countLines = "to count its lines, set kind to text"
	whiteSpace = " \t\r\n"
)

func unsupported(what, remedy string) error {
	return storage.Errorf(storage.StatusUnsupported, "the file is %s, so its lines are not records; %s", what, remedy)
}

// refuse names the cause if head is not text. Only a signature counts against a kind that was set.
func refuse(head []byte, kindSet bool) error {
	if err := refuseSignature(head); err != nil || kindSet {
		return err
	}
	return refuseBinary(head)
}

// refuseStub catches a packed file that was cut before its first bytes could show what it is.
func refuseStub(sample Sample, extension string) error {
	packed := []string{".gz", ".tgz", ".zst", ".bz2", ".xz", ".zip", ".tar", ".xlsx"}
	size := len(sample.Head)
	if sample.Whole && size < 10 && (!endsLine(sample.Head) && slices.Contains(packed, extension) || hasPrefix(sample.Head, "BZh9")) {
		return storage.Errorf(storage.StatusCutOff, "has only %d bytes, too few for a packed file; check whether the transfer finished", size)
	}
	return nil
}

// refuseText names text that is not a table. A source keeps its settings on the day that an error
// page arrives in place of its data, so only the kind text turns off every check.
func refuseText(sample Sample, want *dialect.Overrides) error {
	isSheet := sample.Name == ""
	if want.Kind.Value == dialect.Text || isSheet {
		return nil
	}
	text := bytes.TrimPrefix(sample.Head, []byte(byteOrderMark))
	name := promiseOf(sample.Name)
	if sample.Whole && len(text) <= maxMessageBytes {
		short := bytes.Trim(withoutEndMarks(text), whiteSpace)
		if err := cmp.Or(refusePointer(short), refuseJSONMessage(short, name, want)); err != nil {
			return err
		}
	}
	body := text
	for i := 0; i < want.Skip.Value && len(body) > 0; i++ {
		_, body = cutLine(body)
	}
	body = bytes.TrimLeft(body, whiteSpace)
	if err := cmp.Or(refuseMarkup(body, sample.Whole, want), refuseMIME(body), refuseSQL(body, name)); err != nil {
		return err
	}
	if sample.Whole && len(text) <= maxMessageBytes {
		return refuseMessage(withoutEndMarks(text), name, want)
	}
	return nil
}

// cutLine splits off the first line of text, and drops that line's ending.
func cutLine(text []byte) (line, rest []byte) {
	end := scan.NextLine(text)
	if end < 0 {
		end = len(text)
	}
	return bytes.TrimRight(text[:end], "\r\n"), text[end:]
}

// filledLines gives up to n lines that hold anything, without the spaces round them.
func filledLines(text []byte, n int) (lines [][]byte) {
	for len(text) > 0 && len(lines) < n {
		var line []byte
		line, text = cutLine(text)
		line = bytes.Trim(line, whiteSpace)
		if len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// shareDelimiter says whether one delimiter separates cells in every line. A comma or a semicolon
// before a space or at the end is punctuation.
func shareDelimiter(lines [][]byte) bool {
	for _, delimiter := range []byte(",;\t|^~\x01\x14\x1f") {
		lacks := func(line []byte) bool {
			for i := 0; i+1 < len(line); i++ {
				if line[i] == delimiter && (line[i+1] != ' ' || delimiter != ',' && delimiter != ';') {
					return false
				}
			}
			return true
		}
		if !slices.ContainsFunc(lines, lacks) {
			return true
		}
	}
	return false
}
