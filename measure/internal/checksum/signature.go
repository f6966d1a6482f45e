package checksum

import (
	"errors"
	"slices"
	"strings"
)

const (
	beginSigned    = "-----BEGIN PGP SIGNED MESSAGE-----"
	beginSignature = "-----BEGIN PGP SIGNATURE-----"
	endSignature   = "-----END PGP SIGNATURE-----"
)

// IsSignature reports whether a file starts as a detached signature does.
func IsSignature(head string) bool {
	if strings.HasPrefix(head, beginSignature) || strings.HasPrefix(head, "-----BEGIN SSH SIGNATURE-----") {
		return true
	}
	// An OpenPGP signature packet (RFC 9580, 4.2 and 5.2) has its tag, its length and its version.
	if len(head) < 6 {
		return false
	}
	var version byte
	tag := head[0]
	switch {
	case tag == 0x88, tag == 0xc2 && head[1] < 192:
		version = head[2]
	case tag == 0x89, tag == 0xc2:
		version = head[3]
	}
	return version >= 3 && version <= 6
}

// withoutSignature removes the PGP armor around a clear-signed list. The signature is not verified.
func withoutSignature(lines []line) ([]line, error) {
	find := func(text string) int {
		return slices.IndexFunc(lines, func(l line) bool { return strings.TrimSpace(l.text) == text })
	}
	if find(beginSigned) != 0 {
		return lines, nil
	}
	begin, end := find(beginSignature), find(endSignature)
	if begin < 0 || end < begin {
		return nil, errors.New("is cut off before the end of its signature")
	}
	// The headers run up to the first blank line.
	start := 1
	for start < begin && lines[start].number == lines[0].number+start {
		start++
	}
	signed := slices.Concat(lines[start:begin], lines[end+1:])
	for i := range signed {
		signed[i].text = strings.TrimPrefix(signed[i].text, "- ")
	}
	return slices.DeleteFunc(signed, func(l line) bool { return strings.TrimSpace(l.text) == "" }), nil
}
