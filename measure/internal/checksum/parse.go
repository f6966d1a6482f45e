// Package checksum reads lists of checksums, in the forms that common tools write.
package checksum

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxListBytes is room for half a million checksums.
	MaxListBytes = 64 << 20
	// LeastDigits is the length of the shortest Digest of a sum that is Garbled or has no name.
	LeastDigits = 32
)

// Sum is what a list says of one file.
type Sum struct {
	// Names are the slash-separated paths that it may be for, the likeliest first. A bare digest has none.
	Names []string
	// Garbled says that the name was cut short, left out, wrapped or written in an unknown code page.
	Garbled   bool
	Algorithm *Algorithm
	// Digest is in lower-case hexadecimal. It is only the start of one that a table cut short.
	Digest string
	Line   int
}

// Matches reports whether a digest in hexadecimal is the one that was listed.
func (s Sum) Matches(digest string) bool { return strings.HasPrefix(digest, s.Digest) }

// line is a line of a list, or several that were joined.
type line struct {
	text   string
	number int
	// wrapped is set if joining may have lost a space.
	wrapped bool
}

func (l line) unreadable() error {
	return fmt.Errorf("line %d is not a checksum in any known form: %.60q", l.number, strings.TrimSpace(l.text))
}

// Parse reads the list in the file of this name. It fails at the first line that it does not
// understand, and then gives the sums before it. A detached signature gives neither sums nor an error.
func Parse(name, text string) ([]Sum, error) {
	if IsSignature(text) {
		return nil, nil
	}
	lines, err := withoutSignature(splitLines(text))
	if err != nil {
		return nil, err
	}
	p := parser{listName: name}
	if err := p.parse(lines); err != nil {
		return p.sums, err
	}
	if len(p.sums) == 0 {
		return nil, errors.New("holds no checksum")
	}
	// A digest that lacks the name which those before it have is where a list was cut.
	if last := p.sums[len(p.sums)-1]; len(p.sums[0].Names) > 0 && len(last.Names) == 0 {
		return p.sums, errCutOff
	}
	return p.sums, nil
}

var errCutOff = errors.New("is cut off in its last line")

// splitLines leaves out blank lines and comments. A BOM starts each of several lists that were joined.
func splitLines(text string) (lines []line) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(withoutColours(text))
	for i, l := range strings.Split(text, "\n") {
		if trimmed := strings.TrimSpace(l); trimmed != "" && l[0] != '#' && l[0] != ';' {
			lines = append(lines, line{text: l, number: i + 1})
		}
	}
	return lines
}

type parser struct {
	listName string
	sums     []Sum
}

func (p *parser) parse(lines []line) error {
	if len(lines) == 0 {
		return nil
	}
	if records, isExport, err := exportedRecords(lines); isExport {
		return cmp.Or(p.addRecords(records), err)
	}
	lines = unwrapTables(lines)
	for len(lines) > 0 {
		used := p.addAny(lines)
		switch {
		case used > 0:
			lines = lines[used:]
		case len(lines) == 1 && len(p.sums) > 0 && isHex(lines[0].text):
			return errCutOff
		default:
			return lines[0].unreadable()
		}
	}
	return nil
}

// addAny takes the sum that the lines start with, and says how many of them it used.
func (p *parser) addAny(lines []line) (used int) {
	if p.addCRC(lines[0]) {
		return 1
	}
	if r, used := listedRecord(lines); used > 0 && p.add(r) {
		return used
	}
	if slices.ContainsFunc(readings(lines[0]), p.add) { // It stops at the first that is added.
		return 1 + certutilFooter(lines[1:])
	}
	if r, found := certutilRecord(lines); found && p.add(r) {
		return 2 + certutilFooter(lines[2:])
	}
	return 0
}

// addCRC reads a line of SFV. In a list of any other name, eight digits are too few to be a digest.
func (p *parser) addCRC(l line) bool {
	text := strings.TrimSpace(l.text)
	at := strings.LastIndexAny(text, " \t")
	digest := text[at+1:]
	if !strings.EqualFold(path.Ext(p.listName), ".sfv") || at < 0 || len(digest) != 2*sfvCRC.sizeBytes || !isHex(digest) {
		return false
	}
	name := strings.ReplaceAll(strings.TrimSpace(text[:at]), `\`, "/")
	p.sums = append(p.sums, Sum{Names: []string{name}, Algorithm: &sfvCRC, Digest: strings.ToLower(digest), Line: l.number})
	return true
}

// record is the fields of a sum, as they were written.
type record struct {
	line
	algorithm, digest, name string
	// escaped says that a backslash in name is GNU's escape, and not Windows's separator.
	escaped bool
	// inSentence says that name has other words around it.
	inSentence bool
}

// readings are the ways to take one line apart, the commonest first.
func readings(l line) []record {
	text, escaped := strings.CutPrefix(strings.TrimSpace(l.text), `\`)
	first, rest := cutField(text)
	second, afterSecond := cutField(rest)
	all := []record{{line: l, digest: first, name: strings.TrimPrefix(rest, "*"), escaped: escaped}} // GNU, or a bare digest
	if open, end := strings.Index(text, "("), strings.LastIndex(text, ")"); 0 < open && open < end { // BSD and OpenSSL
		digest := strings.TrimLeft(text[end+1:], " =")
		all = append(all, record{line: l, algorithm: text[:open], digest: digest, name: text[open+1 : end], escaped: escaped})
	}
	if label := strings.TrimRight(first, ":="); labelled(label) != nil { // a row of PowerShell's table
		all = append(all, record{line: l, algorithm: label, digest: second, name: afterSecond})
	}
	if at := strings.IndexAny(first, ":=-"); at > 0 && labelled(first[:at]) != nil { // sha256:DIGEST
		all = append(all, record{line: l, algorithm: first[:at], digest: first[at+1:], name: rest})
	}
	if digest := strings.ReplaceAll(text, " ", ""); isHex(digest) { // older certutil's pairs of digits
		all = append(all, record{line: l, digest: digest})
	}
	if at := strings.LastIndexAny(text, " \t"); at > 0 && isHex(text[at+1:]) { // the name first
		all = append(all, record{line: l, digest: text[at+1:], name: strings.TrimRight(text[:at], " \t:=")})
	}
	return all
}

func cutField(text string) (field, rest string) {
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], " \t")
	}
	return text, ""
}

func (p *parser) addRecords(records []record) error {
	for _, r := range records {
		if !p.add(r) {
			return r.unreadable()
		}
	}
	return nil
}

// add reports whether the record holds a digest.
func (p *parser) add(r record) bool {
	s := Sum{Line: r.number, Algorithm: labelled(r.algorithm)}
	if start, cut := cutEllipsis(r.digest); cut && isHex(start) && len(start) >= LeastDigits {
		s.Digest = strings.ToLower(start)
	} else if digest := decodeDigest(r.digest); r.algorithm == "" || s.Algorithm != nil {
		s.Digest = hex.EncodeToString(digest)
		s.Algorithm = ofSize(len(digest), cmp.Or(r.algorithm, p.listName))
	}
	if s.Algorithm == nil {
		return false
	}

	name := strings.ReplaceAll(r.name, `\`, "/")
	if r.escaped {
		name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(r.name)
	}
	_, cut := cutEllipsis(name)
	isDropped := name == "" && r.algorithm != "" // A narrow table has no room for the last column.
	s.Garbled = cut || isDropped || r.wrapped || !utf8.ValidString(name) || strings.ContainsAny(name, "?\ufffd")
	switch {
	case r.inSentence:
		s.Names = namesInSentence(name)
	case name != "" && name != "-" && name != "stdin":
		s.Names = []string{name}
	}
	p.sums = append(p.sums, s)
	return true
}
