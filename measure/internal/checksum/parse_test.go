package checksum

import (
	"encoding/hex"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The forms of PowerShell and certutil are tested in package landing, together with the files that they list.

const content = "id,kg\n1,20\n"

func TestListsThatRealToolsWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	const plain, awkward = "a (1) b.csv", "back\\slash\nand line.csv"
	for _, name := range []string{plain, awkward} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Skipf("this filesystem refuses the name %q", name)
		}
	}
	for _, c := range []struct{ command, file, listName, algorithm string }{
		{"md5sum", plain, "SHA256SUMS", "MD5"}, // The length of a digest outweighs the name of its list.
		{"sha1sum --binary", plain, "list", "SHA-1"},
		{"sha256sum", awkward, "list", "SHA-256"},
		{"sha384sum --tag", awkward, "list", "SHA-384"},
		{"sha512sum", plain, "list", "SHA-512"},
		{"b2sum", plain, "B2SUMS", "BLAKE2b"},
		{"b2sum --tag", plain, "list", "BLAKE2b"},
		{"openssl dgst -sha224", plain, "list", "SHA-224"},
		{"openssl dgst -sha512-256", plain, "list", "SHA-512/256"},
		{"openssl dgst -sha3-512", plain, "list", "SHA3-512"},
		{"openssl dgst -sha3-256 -r", plain, "a.sha3-256", "SHA3-256"},
	} {
		t.Run(c.command, func(t *testing.T) {
			args := append(strings.Fields(c.command), c.file)
			list, err := exec.CommandContext(t.Context(), args[0], args[1:]...).Output()
			if err != nil {
				t.Skipf("this test needs %s: %v", c.command, err)
			}
			sums, err := Parse(c.listName, string(list))
			if err != nil || len(sums) != 1 {
				t.Fatalf("%q gives %+v, %v", list, sums, err)
			}
			sum := sums[0]
			hash := sum.Algorithm.New()
			hash.Write([]byte(content))
			if sum.Algorithm.Name != c.algorithm || sum.Digest != hex.EncodeToString(hash.Sum(nil)) || !slices.Equal(sum.Names, []string{c.file}) {
				t.Errorf("%q gives %s %+v", list, sum.Algorithm.Name, sum)
			}
		})
	}
}

func TestAFailureKeepsTheSumsBeforeIt(t *testing.T) {
	const digest = "d41d8cd98f00b204e9800998ecf8427e"
	const first = "# nightly\n\n" + digest + "  a.csv\n"
	for rest, want := range map[string]string{
		digest:                      "is cut off in its last line",
		digest[:9]:                  "is cut off in its last line",
		"0123ABCD  b.csv\n" + first: `line 4 is not a checksum in any known form: "0123ABCD  b.csv"`,
	} {
		sums, err := Parse("MD5SUMS", first+rest)
		if err == nil || !strings.HasPrefix(err.Error(), want) || len(sums) == 0 || sums[0].Line != 3 {
			t.Errorf("%q: got %+v, %v; want %q", rest, sums, err, want)
		}
	}
	if _, err := Parse("MD5SUMS", "# nothing tonight\n"); err == nil {
		t.Error("a list with no checksum is accepted")
	}
}

func TestDetachedSignaturesAreKnownByTheirStart(t *testing.T) {
	for head, want := range map[string]bool{
		"-----BEGIN PGP SIGNATURE-----\n":      true,
		"-----BEGIN SSH SIGNATURE-----\n":      true,
		"\x88\x75\x04\x00\x16\x0a":             true, // the old packet format, with a length of one byte
		"\x89\x02\x33\x04\x00\x01":             true, // the same with two
		"\xc2\x75\x06\x00\x1b\x0a":             true, // the new format, with a length of one byte
		"\xc2\xc1\x73\x04\x00\x01":             true, // the same with two
		"-----BEGIN PGP SIGNED MESSAGE-----\n": false,
		"\x85\x01\x0c\x03\x00\x00":             false, // an encrypted message
		"\x89PNG\r\n":                          false,
		"£ price,kg\n":                         false, // £ starts with 0xc2.
	} {
		if got := IsSignature(head); got != want {
			t.Errorf("%q: got %t", head, got)
		}
	}
}
