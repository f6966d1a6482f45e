package detect

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/wording"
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

// refuseNonText returns an error that names the cause if head is not text. If the kind was set,
// only a known signature counts.
func refuseNonText(head []byte, kindSet bool) error {
	if err := refuseSignature(head); err != nil || kindSet {
		return err
	}
	return refuseBinary(head)
}

// refuseCutOffArchive catches a compressed file or an archive that was cut off before the end of its signature.
func refuseCutOffArchive(sample fileSample) error {
	size := len(sample.Head)
	if !sample.Whole || size >= 10 {
		return nil
	}
	packed := []string{".gz", ".tgz", ".zst", ".bz2", ".xz", ".lz4", ".zip", ".tar", ".xlsx"}
	if !endsLine(sample.Head) && slices.Contains(packed, extensionOf(sample.Name)) || hasPrefix(sample.Head, "BZh9") {
		return storage.Errorf(storage.StatusCutOff,
			"has only %s, too few for a packed file; check whether the transfer finished", wording.Plural(size, "byte"))
	}
	return nil
}

// refuseNonTable returns an error that names text that is not a table. Only the kind "text" turns off every check,
// because a source still has its other settings on the day that an error page arrives in place of its data.
func refuseNonTable(sample fileSample, settings *dialect.Overrides) error {
	isSheet := sample.Name == ""
	if settings.Kind.Value == dialect.Text || isSheet {
		return nil
	}
	text := bytes.TrimPrefix(sample.Head, []byte(byteOrderMark))
	name := parseFileName(sample.Name)
	if sample.Whole && len(text) <= maxMessageBytes {
		short := bytes.Trim(trimEOFBytes(text), whiteSpace)
		if err := cmp.Or(refusePointer(short), refuseJSONMessage(short, name, settings)); err != nil {
			return err
		}
	}
	body := text
	for i := 0; i < settings.Skip.Value && len(body) > 0; i++ {
		_, body = cutLine(body)
	}
	body = bytes.TrimLeft(body, whiteSpace)
	if err := cmp.Or(refuseMarkup(body, sample.Whole, settings), refuseMIME(body), refuseSQL(body, name)); err != nil {
		return err
	}
	if sample.Whole && len(text) <= maxMessageBytes {
		return refuseMessage(trimEOFBytes(text), name, settings)
	}
	return nil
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
