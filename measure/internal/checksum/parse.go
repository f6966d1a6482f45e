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
	// MinDigits is the fewest hexadecimal digits in the Digest of a sum that is Garbled or has no name.
	MinDigits = 32
)

// Sum is the checksum that a list gives for one file.
type Sum struct {
	// Names are the slash-separated paths that the file may have, the likeliest first. A bare digest has
	// none.
	Names []string
	// Garbled says that the name was cut short, left out, wrapped or written in an unknown code page.
	Garbled   bool
	Algorithm *Algorithm
	// Digest is in lower-case hexadecimal. If a table cut the digest short, this is only its start.
	Digest string
	Line   int
}

// Matches reports whether a digest in hexadecimal is the one that was listed.
func (s Sum) Matches(digest string) bool { return strings.HasPrefix(digest, s.Digest) }

// line is a line of a list, or the lines of a wrapped row joined together.
type line struct {
	text   string
	number int
	// wrapped is set if joining may have lost a space.
	wrapped bool
}

func (l line) unreadable() error {
	return fmt.Errorf("line %d is not a checksum in any known form: %.60q", l.number, strings.TrimSpace(l.text))
}

// Parse reads the text of a checksum list; the list's file name helps to tell the algorithm. It fails at
// the first line that it does not understand, and still returns the sums before it. A detached signature
// gives neither sums nor an error.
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
	// A last digest with no name, after digests with names, shows that the list was cut off.
	last := p.sums[len(p.sums)-1]
	if len(p.sums[0].Names) > 0 && len(last.Names) == 0 {
		return p.sums, errCutOff
	}
	return p.sums, nil
}

var errCutOff = errors.New("is cut off in its last line")

// splitLines leaves out blank lines and comments. It drops every byte-order mark, since concatenated lists
// have one each.
func splitLines(text string) (lines []line) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(withoutColours(text))
	for i, l := range strings.Split(text, "\n") {
		if strings.TrimSpace(l) != "" && l[0] != '#' && l[0] != ';' {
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
	records, isExport, err := exportedRecords(lines)
	if isExport {
		return cmp.Or(p.addRecords(records), err)
	}
	lines = unwrapTables(lines)
	for len(lines) > 0 {
		used := p.addNext(lines)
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

// addNext adds the sum at the start of lines, in whichever form, and returns how many lines it took.
func (p *parser) addNext(lines []line) (used int) {
	if p.addCRC(lines[0]) {
		return 1
	}
	r, used := formatListRecord(lines)
	if used > 0 && p.add(r) {
		return used
	}
	if slices.ContainsFunc(candidateRecords(lines[0]), p.add) { // Only the first valid candidate is added.
		return 1 + certutilFooter(lines[1:])
	}
	r, found := certutilRecord(lines)
	if found && p.add(r) {
		return 2 + certutilFooter(lines[2:])
	}
	return 0
}

// addCRC reads a line of an .sfv file. In any other list, eight digits are too few to be taken for a
// digest.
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

// record has the fields of one sum as text, before they are checked.
type record struct {
	line
	algorithm, digest, name string
	// escaped says that a backslash in name is GNU's escape, and not Windows's separator.
	escaped bool
	// inSentence says that name has other words around it.
	inSentence bool
}

// candidateRecords splits one line in each of the forms that it may have, the commonest first.
func candidateRecords(l line) []record {
	text, escaped := strings.CutPrefix(strings.TrimSpace(l.text), `\`)
	first, rest := cutField(text)
	second, afterSecond := cutField(rest)
	all := []record{{line: l, digest: first, name: strings.TrimPrefix(rest, "*"), escaped: escaped}} // GNU, or a bare digest
	open, end := strings.Index(text, "("), strings.LastIndex(text, ")")
	if 0 < open && open < end { // BSD and OpenSSL
		digest := strings.TrimLeft(text[end+1:], " =")
		all = append(all, record{line: l, algorithm: text[:open], digest: digest, name: text[open+1 : end], escaped: escaped})
	}
	label := strings.TrimRight(first, ":=")
	if algorithmByLabel(label) != nil { // a row of PowerShell's table
		all = append(all, record{line: l, algorithm: label, digest: second, name: afterSecond})
	}
	at := strings.IndexAny(first, ":=-")
	if at > 0 && algorithmByLabel(first[:at]) != nil { // sha256:DIGEST
		all = append(all, record{line: l, algorithm: first[:at], digest: first[at+1:], name: rest})
	}
	unspaced := strings.ReplaceAll(text, " ", "")
	if isHex(unspaced) { // older certutil's pairs of digits
		all = append(all, record{line: l, digest: unspaced})
	}
	at = strings.LastIndexAny(text, " \t")
	if at > 0 && isHex(text[at+1:]) { // the name first
		all = append(all, record{line: l, digest: text[at+1:], name: strings.TrimRight(text[:at], " \t:=")})
	}
	return all
}

func cutField(text string) (field, rest string) {
	end := strings.IndexAny(text, " \t")
	if end >= 0 {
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

// add turns a record into a Sum. It reports false if the record has no valid digest.
func (p *parser) add(r record) bool {
	s := Sum{Line: r.number, Algorithm: algorithmByLabel(r.algorithm)}
	start, digestCut := cutEllipsis(r.digest)
	if digestCut && isHex(start) && len(start) >= MinDigits {
		s.Digest = strings.ToLower(start)
	} else if r.algorithm == "" || s.Algorithm != nil {
		digest := decodeDigest(r.digest)
		s.Digest = hex.EncodeToString(digest)
		s.Algorithm = algorithmBySize(len(digest), cmp.Or(r.algorithm, p.listName))
	}
	if s.Algorithm == nil {
		return false
	}

	name := strings.ReplaceAll(r.name, `\`, "/")
	if r.escaped {
		name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(r.name)
	}
	_, nameCut := cutEllipsis(name)
	isDropped := name == "" && r.algorithm != "" // A narrow table has no room for the last column.
	s.Garbled = nameCut || isDropped || r.wrapped || !utf8.ValidString(name) || strings.ContainsAny(name, "?\ufffd")
	switch {
	case r.inSentence:
		s.Names = namesInSentence(name)
	case name != "" && name != "-" && name != "stdin":
		s.Names = []string{name}
	}
	p.sums = append(p.sums, s)
	return true
}
