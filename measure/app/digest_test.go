package app

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestADigestKeepsTheTextOfFmt(t *testing.T) {
	for _, text := range []string{"", "/plain/a b.csv", `quo"te`, `back\slash`, "tab\t", "é", "\x7f", "\xff"} {
		d := newDigest()
		d.quoted(text).text(" ").number(-5).endLine()
		want := sha256.Sum256(fmt.Appendf(nil, "%q -5\n", text))
		if d.String() != fmt.Sprintf("%x", want[:16]) {
			t.Errorf("%q has another digest", text)
		}
	}
}
