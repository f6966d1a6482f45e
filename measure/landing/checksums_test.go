package landing

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/checksum"
)

// checkWhenQuiet gives the status that wait reports once the quiet period has passed.
func checkWhenQuiet(t *testing.T, location string, policy Policy) Status {
	t.Helper()
	policy.QuietFor = 1
	w := NewWatcher([]string{location}, policy, measure.Options{})
	w.CountFiles = true
	check(t, w)
	return check(t, w)
}

const (
	otherTable = table + "3,lime,40\n"
	psHeading  = "\r\nAlgorithm       Hash                                                                   Path\r\n" +
		"---------       ----                                                                   ----\r\n"
)

// listsOfTwo has lists for a.csv, which holds table, and "ü b.csv", which holds otherTable.
func listsOfTwo() map[string][2]string {
	both := func(format string, digest func([]byte) string) string {
		return strings.NewReplacer("DIGEST", digest([]byte(table)), "NAME", "a.csv").Replace(format) +
			strings.NewReplacer("DIGEST", digest([]byte(otherTable)), "NAME", "ü b.csv").Replace(format)
	}
	sum := func(b []byte) string { return fmt.Sprintf("%X", sha256.Sum256(b)) }
	long := func(b []byte) string { return fmt.Sprintf("%X", sha512.Sum512(b)) }
	psTable := psHeading + both("SHA256          DIGEST       C:\\out\\day 1\\NAME   \r\n", sum)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(psTable)
	certutil := func(sentence string) string { return both(sentence+"\r\nDIGEST\r\nCertUtil: -hashfile ...\r\n", sum) }
	return map[string][2]string{
		"PowerShell's table":  {"SHA256SUMS", psTable},
		"in UTF-16":           {"hashes.txt", utf16},
		"with paths cut":      {"checksums.txt", psHeading + both("SHA256          DIGEST       C:\\Users\\exp...\r\n", sum)},
		"with no paths":       {"hashes.txt", "Algorithm       Hash\n---------       ----\n" + both("SHA256          DIGEST\n", sum)},
		"with digests cut":    {"SHA512SUMS", psHeading + both("SHA512          DIGEST… C:\\NAME\n", func(b []byte) string { return long(b)[:69] })},
		"wrapped":             {"SHA256SUMS", psHeading + both("SHA256          DIGEST       C:\\ou\n"+strings.Repeat(" ", 87)+"t\\NAME\n", sum)},
		"in colour":           {"SHA256SUMS", both("\x1b[32;1mHash      : \x1b[0mDIGEST\n\x1b[32;1mPath      : \x1b[0m/o/NAME\n\n", sum)},
		"PowerShell's list":   {"SHA512SUMS", both("Algorithm : SHA512\nHash      : DIGEST\nPath      : C:\\out\\NAME\n\n", func(b []byte) string { return long(b)[:68] + "\n            " + long(b)[68:] })},
		"PowerShell's CSV":    {"file_hashes.csv", "#TYPE FileHash\n\"Algorithm\";\"Hash\";\"Path\"\n" + both("\"SHA256\";\"DIGEST\";\"\\\\srv\\out\\NAME\"\n", sum)},
		"PowerShell's JSON":   {"hashes.json", "[" + strings.TrimSuffix(both(`{"Hash": "DIGEST", "Path": "C:\\NAME"},`, sum), ",") + "]"},
		"a sender's table":    {"checksums.csv", "File Name,rows,md5\n" + both("NAME,2,DIGEST\n", func(b []byte) string { return fmt.Sprintf("%x", md5.Sum(b)) })},
		"SFV":                 {"day.sfv", "; made tonight\n" + both("NAME DIGEST\r\n", func(b []byte) string { return fmt.Sprintf("%08X", crc32.ChecksumIEEE(b)) })},
		"certutil":            {"SHA256SUMS", certutil("SHA256 hash of NAME:")},
		"certutil in French":  {"SHA256SUMS", certutil("Hachage SHA256 de C:\\mes exports\\NAME\u00a0:")},
		"in Japanese":         {"SHA256SUMS", certutil("SHA256 ハッシュ (対象 .\\NAME):")},
		"in Chinese":          {"SHA256SUMS", certutil("SHA256 的 NAME 哈希:")},
		"in an OEM code page": {"SHA256SUMS", strings.ReplaceAll(certutil("SHA256-Hash von NAME:"), "ü", "\x81")},
		"old certutil":        {"MD5SUMS", both("MD5 hash of file NAME:\nDIGEST\n", func(b []byte) string { return fmt.Sprintf("% x", md5.Sum(b)) })},
		"Windows paths":       {"SHA256SUMS", both("DIGEST *D:\\a\\b\\NAME\r\n", sum)},
		"another letter case": {"SHA256SUMS", strings.ToUpper(both("DIGEST  NAME\n", sum))},
		"the name first":      {"x.sha256", both("NAME: DIGEST\n", sum)},
		"base64":              {"MD5SUMS", both("DIGEST  NAME\n", func(b []byte) string { s := md5.Sum(b); return base64.StdEncoding.EncodeToString(s[:]) })},
		"SHA-224":             {"SHA224SUMS", both("SHA224 (NAME) = DIGEST\n", func(b []byte) string { return fmt.Sprintf("%x", sha256.Sum224(b)) })},
		"SHA-384":             {"SHA384SUMS", both("DIGEST  NAME\n", func(b []byte) string { return fmt.Sprintf("%x", sha512.Sum384(b)) })},
		"SHA-3":               {"CHECKSUMS", both("SHA3-256(NAME)= DIGEST\n", func(b []byte) string { return fmt.Sprintf("%x", sha3.Sum256(b)) })},
		"BLAKE2b":             {"B2SUMS", both("DIGEST  NAME\n", func(b []byte) string { return fmt.Sprintf("%x", blake2b.Sum512(b)) })},
		"clear-signed": {"SHA256SUMS.asc", "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n# nightly\n" + both("DIGEST  NAME\n", sum) +
			"-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----\n"},
	}
}

func TestEachFormOfListCatchesALostRowAndALostFile(t *testing.T) {
	for name, list := range listsOfTwo() {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, "d/a.csv", table, "d/ü b.csv", otherTable, "d/"+list[0], list[1])
			expect(t, checkWhenQuiet(t, "d", Policy{Checksums: AnyChecksums}), "landed", "checksums of 2 of 2 files")
			put(t, "d/ü b.csv", table[:22])
			for _, location := range []string{"d", "d/*b.csv", "d/ü b.csv"} {
				expect(t, checkWhenQuiet(t, location, Policy{}), "stuck", "ü b.csv")
			}
			expect(t, checkWhenQuiet(t, "d/a.csv", Policy{}), "landed", "checksums of 1 of 1 file")
			if err := os.Remove("d/ü b.csv"); err != nil {
				t.Fatal(err)
			}
			expect(t, checkWhenQuiet(t, "d", Policy{}), "stuck", "has not come")
		})
	}
}

func TestSidecarsAndListsThatCannotBeRead(t *testing.T) {
	raw := md5.Sum([]byte(table))
	sum, in64 := fmt.Sprintf("%x", raw), base64.StdEncoding.EncodeToString(raw[:])
	for name, c := range map[string]struct{ list, text, location, state, part string }{
		"base64":                 {"a.csv.md5", in64 + "\n", "d", "landed", "MD5 checksums of 1"},
		"base64 that differs":    {"b.csv.md5", "Content-MD5: " + in64, "d", "stuck", "d/b.csv: its MD5"},
		"named after the stem":   {"a.md5", sum, "d", "landed", "MD5 checksums of 1"},
		"the stem's differs":     {"b.md5", sum, "d/b.csv", "stuck", "d/b.csv is not whole"},
		"another's stem":         {"b.md5", sum, "d/a.csv", "landed", "1ns; 1 file read"},
		"a sidecar alone":        {"c.csv.md5", sum, "d", "stuck", "lists d/c.csv"},
		"a list of one":          {"MD5SUMS", sum + "  c.csv\n", "d", "stuck", "lists d/c.csv"},
		"missing from a glob":    {"MD5SUMS", sum + "  C:\\o\\a.csv\n" + sum + "  C:\\o\\c.csv\n", "d/*.csv", "stuck", "lists d/c.csv"},
		"prose":                  {"SHA256SUMS", "see the portal\n", "d/a.csv", "stuck", `d/SHA256SUMS: line 1 is not a checksum in any known form: "see the portal"`},
		"one bad line":           {"MD5SUMS", sum + "  a.csv\n" + sum[1:] + "  b.csv\n", "d", "stuck", "line 2"},
		"cut, with a plain name": {"hashes.txt", sum + "  a.csv\n" + sum[:9], "d", "stuck", "d/hashes.txt: is cut off"},
		"certutil failed":        {"a.csv.md5", "CertUtil: -hashfile command FAILED: 0x80070002\nCertUtil: No such file.\n", "d", "stuck", "line 1"},
		"an unknown algorithm":   {"CHECKSUMS", "3589614507 32 a.csv\n", "d/*.csv", "stuck", "CHECKSUMS: line 1"},
		"cut in its signature":   {"MD5SUMS", "-----BEGIN PGP SIGNED MESSAGE-----\n\n" + sum + "  a.csv\n", "d", "stuck", "cut off"},
		"another's, unreadable":  {"b.csv.md5", "?", "d/a.csv", "landed", ""},
		"a detached signature":   {"MD5SUMS.asc", "-----BEGIN PGP SIGNATURE-----\n", "d", "landed", "2 files read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, "d/a.csv", table, "d/b.csv", otherTable, "d/"+c.list, c.text)
			expect(t, checkWhenQuiet(t, c.location, Policy{}), c.state, c.part)
		})
	}
}

func TestOneFileAmongManySidecarsIsCheckedAgainstASharedList(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 20 {
		put(t, fmt.Sprint("d/", i, ".csv"), table, fmt.Sprint("d/", i, ".md5"), "not read")
	}
	put(t, "d/a.csv", otherTable, "d/all.md5", fmt.Sprintf("%x  a.csv\n", md5.Sum([]byte(table))))
	expect(t, checkWhenQuiet(t, "d/a.csv", Policy{}), "stuck", "not the one in d/all.md5")
}

func FuzzParseSums(f *testing.F) {
	f.Add("\\d41d8cd98f00b204e9800998ecf8427e *a\\nb\nSHA1 (c) = da39a3ee5e6b4b0d3255bfef95601890afd80709\n")
	for _, list := range listsOfTwo() {
		f.Add(list[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		sums, err := checksum.Parse("SUMS", text)
		if err == nil && len(sums) == 0 && !checksum.IsSignature(text) {
			t.Fatal("it was passed over")
		}
		for _, s := range sums {
			if s.Algorithm == nil || len(s.Digest) < checksum.MinDigits {
				t.Fatalf("got %+v", s)
			}
		}
		list := checksumList{path: "d/SUMS", listing: &listing{base: "d"}}
		list.assign(sums, indexData(nil))
	})
}
