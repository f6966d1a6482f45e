package checksum

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"slices"
	"strings"

	"golang.org/x/crypto/blake2b"
)

// Algorithm is a hash function that a list may use.
type Algorithm struct {
	Name string
	New  func() hash.Hash
	// labels are the names that tools give the algorithm, in lower case and without punctuation.
	labels    []string
	sizeBytes int
}

// algorithms lists the commonest algorithm of each digest size before the others of that size.
var algorithms = []Algorithm{
	{"MD5", md5.New, []string{"md5", "contentmd5"}, 16},
	{"SHA-1", sha1.New, []string{"sha1"}, 20},
	{"SHA-224", sha256.New224, []string{"sha224", "sha2224"}, 28},
	{"SHA-256", sha256.New, []string{"sha256", "sha2256"}, 32},
	{"SHA-384", sha512.New384, []string{"sha384", "sha2384"}, 48},
	{"SHA-512", sha512.New, []string{"sha512", "sha2512"}, 64},
	{"SHA-512/224", sha512.New512_224, []string{"sha512224", "sha2512224"}, 28},
	{"SHA-512/256", sha512.New512_256, []string{"sha512256", "sha2512256"}, 32},
	{"SHA3-224", func() hash.Hash { return sha3.New224() }, []string{"sha3224"}, 28},
	{"SHA3-256", func() hash.Hash { return sha3.New256() }, []string{"sha3256"}, 32},
	{"SHA3-384", func() hash.Hash { return sha3.New384() }, []string{"sha3384"}, 48},
	{"SHA3-512", func() hash.Hash { return sha3.New512() }, []string{"sha3512"}, 64},
	{"BLAKE2b", newBLAKE2b, []string{"blake2b", "blake2b512", "b2sum"}, 64},
}

var sfvCRC = Algorithm{"CRC-32", func() hash.Hash { return crc32.NewIEEE() }, nil, crc32.Size}

func newBLAKE2b() hash.Hash {
	h, _ := blake2b.New512(nil) // It fails only for a key that is too long.
	return h
}

func normalizeLabel(label string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_/ ", r) {
			return -1
		}
		return r
	}, strings.ToLower(label))
}

// algorithmByLabel is nil for a label that names no algorithm.
func algorithmByLabel(label string) *Algorithm {
	label = normalizeLabel(label)
	for i := range algorithms {
		if slices.Contains(algorithms[i].labels, label) {
			return &algorithms[i]
		}
	}
	return nil
}

// algorithmBySize chooses by the length of a digest, since the name of a list is often wrong or says
// nothing. Among algorithms of one length it prefers one that the hint mentions.
func algorithmBySize(sizeBytes int, hint string) (found *Algorithm) {
	hint = normalizeLabel(hint)
	mentioned := func(label string) bool { return strings.Contains(hint, label) }
	for i, a := range algorithms {
		if a.sizeBytes == sizeBytes && (found == nil || slices.ContainsFunc(a.labels, mentioned)) {
			found = &algorithms[i]
		}
	}
	return found
}

const hexDigits = "0123456789abcdefABCDEF"

func isHex(text string) bool { return text != "" && strings.Trim(text, hexDigits) == "" }

// decodeDigest reads hexadecimal or base64, and gives nil for anything else.
func decodeDigest(text string) []byte {
	var digest []byte
	var err error
	switch {
	case isHex(text):
		digest, err = hex.DecodeString(text)
	case strings.ContainsAny(text, "-_"):
		digest, err = base64.RawURLEncoding.Strict().DecodeString(strings.TrimRight(text, "="))
	default:
		digest, err = base64.RawStdEncoding.Strict().DecodeString(strings.TrimRight(text, "="))
	}
	if err != nil {
		return nil
	}
	return digest
}
