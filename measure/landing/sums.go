package landing

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"strings"
)

// sum is a line of a list of checksums. Its name is empty if the line has only the digest.
type sum struct {
	name, digest string
}

// algorithm goes by the length of the digest, since the names of lists are often wrong or silent.
func (s sum) algorithm() (name string, start func() hash.Hash) {
	switch len(s.digest) / 2 {
	case md5.Size:
		return "MD5", md5.New
	case sha1.Size:
		return "SHA-1", sha1.New
	case sha256.Size:
		return "SHA-256", sha256.New
	case sha512.Size:
		return "SHA-512", sha512.New
	}
	return "", nil
}

// parseSums reads the forms of GNU (text and binary), BSD and OpenSSL, and a bare digest. It passes
// over other lines, such as those of a signature.
func parseSums(text string) (sums []sum) {
	for line := range strings.Lines(text) {
		line, escaped := strings.CutPrefix(strings.TrimSpace(line), `\`)
		s := sum{digest: line}
		if end := strings.IndexAny(line, " \t"); end >= 0 {
			s = sum{strings.TrimPrefix(strings.TrimLeft(line[end:], " \t"), "*"), line[:end]}
		}
		if open, end := strings.Index(line, "("), strings.LastIndex(line, ")"); !s.valid() && 0 < open && open < end {
			s = sum{line[open+1 : end], strings.TrimLeft(line[end+1:], " =")}
		}
		if escaped {
			s.name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(s.name)
		} else {
			s.name = strings.ReplaceAll(s.name, `\`, "/")
		}
		if s.digest = strings.ToLower(s.digest); s.valid() {
			sums = append(sums, s)
		}
	}
	return sums
}

func (s sum) valid() bool {
	_, err := hex.DecodeString(s.digest)
	name, _ := s.algorithm()
	return err == nil && name != ""
}
