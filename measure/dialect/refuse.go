package dialect

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/input"
)

// signatures tell the formats whose bytes are not lines of text.
var signatures = []struct{ magic, what, remedy string }{
	{"\x04\x22\x4d\x18", "compressed with lz4", unpack},
	{"\x1f\x9d", "compressed with compress", unpack},
	{"7z\xbc\xaf\x27\x1c", "a 7z archive", unpack},
	{"Rar!\x1a\x07", "a RAR archive", unpack},
	{"\xff\xfe\x00\x00", "UTF-32 text", "set encoding to utf-32"},
	{"\x00\x00\xfe\xff", "UTF-32 text", "set encoding to utf-32"},
	{"\xd0\xcf\x11\xe0", "an old or password-protected Excel or Office document", "save it as XLSX without a password, or as CSV"},
	{"PAR1\x15", "a Parquet file", export},
	{"SQLite format 3\x00", "a SQLite database", export},
	{"%PDF-", "a PDF document", export},
}

const (
	unpack = "unpack it first"
	export = "export its data as CSV"
)

func unsupported(what, remedy string) error {
	return input.Errorf(input.StatusUnsupported, "the file is %s, so its lines are not records; %s", what, remedy)
}

// refuse names the cause if head is not text. Only a signature counts against a kind that was set.
func refuse(head []byte, kindSet bool) error {
	for _, s := range signatures {
		if hasPrefix(head, s.magic) {
			return unsupported(s.what, s.remedy)
		}
	}
	if kindSet {
		return nil
	}
	return refuseBinary(head)
}

// refuseStub catches a packed file that was cut before its first bytes could show what it is.
func refuseStub(sample Sample, extension string) error {
	packed := []string{".gz", ".tgz", ".zst", ".bz2", ".xz", ".zip", ".tar", ".xlsx"}
	size := len(sample.Head)
	if sample.Whole && size < 10 && (!endsLine(sample.Head) && slices.Contains(packed, extension) || hasPrefix(sample.Head, "BZh9")) {
		return input.Errorf(input.StatusCutOff, "has only %d bytes, too few for a packed file; check whether the transfer finished", size)
	}
	return nil
}

// refuseMarkup catches XML, and the error page that a failed download leaves under a table's name.
func refuseMarkup(text []byte) error {
	if hasPrefixFold(text, "<?xml") || hasPrefixFold(text, "<!doctype") || hasPrefixFold(text, "<html") {
		return unsupported("an XML or HTML document", "to count its lines, set kind to text")
	}
	return nil
}
