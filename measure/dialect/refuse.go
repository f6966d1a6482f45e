package dialect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/scan"
)

// probeBytes is how much is searched for the control bytes of a binary file.
const probeBytes = 512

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

func preallocated() error {
	return input.Errorf(input.StatusCutOff,
		"the data gives way to NUL bytes, as an unfinished copy leaves them; wait for the copy to end, or copy the file again")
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
	probe := bytes.TrimRight(head[:min(len(head), probeBytes)], "\x00")
	controls, nuls := countControls(probe)
	switch {
	case len(probe) == 0 && len(bytes.TrimLeft(head, "\x00")) == 0 && len(head) > 0:
		return preallocated()
	case isUTF16(probe, controls, nuls):
		return unsupported("UTF-16 text with no byte-order mark", "set encoding to utf-16le or utf-16be")
	case controls > 2 && controls*32 > len(probe), len(probe) == 0 && len(head) > 0,
		(nuls[0]+nuls[1])*4 > len(probe) && (controls > 0 || !bytes.ContainsAny(head, "\r\n")):
		return unsupported("binary", "if it is text after all, set kind")
	case bytes.IndexByte(head, 0) >= 0 && bytes.Contains(head, make([]byte, scan.HoleBytes)):
		return preallocated()
	}
	return nil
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

// countControls leaves out the control bytes that text uses, and counts NULs at even and odd offsets apart.
func countControls(probe []byte) (controls int, nuls [2]int) {
	var usedInText uint32 = 1<<0x01 | 0x1f<<'\t' | 0x3f<<ctrlZ
	if contains(probe, hiveDelimiter) && bytes.IndexByte(probe, 0) < 0 {
		usedInText |= 1<<0x02 | 1<<0x03 // Hive's separators inside arrays and maps
	}
	for i, b := range probe {
		switch {
		case b >= ' ':
		case b == 0:
			nuls[i%2]++
		case usedInText>>b&1 == 0:
			controls++
		}
	}
	return controls, nuls
}

// isUTF16 looks for NULs on one side of each pair of bytes: beside many characters, or beside every LF.
func isUTF16(probe []byte, controls int, nuls [2]int) bool {
	most, fewest := max(nuls[0], nuls[1]), min(nuls[0], nuls[1])
	if most < 2 || fewest*4 > most {
		return false
	}
	besideLF := max(bytes.Count(probe, []byte("\n\x00")), bytes.Count(probe, []byte("\x00\n")))
	return most*5 > len(probe) && most > controls || besideLF > 1 && most > besideLF && besideLF >= bytes.Count(probe, []byte("\n"))-1
}

// refuseMarkup catches XML, and the error page that a failed download leaves under a table's name.
func refuseMarkup(text []byte) error {
	if hasPrefixFold(text, "<?xml") || hasPrefixFold(text, "<!doctype") || hasPrefixFold(text, "<html") {
		return unsupported("an XML or HTML document", "to count its lines, set kind to text")
	}
	return nil
}
