//go:build unix

package scan_test

import (
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

// A kernel that read past either end of its input would fault here.
func TestKernelsStayInsideTheirInput(t *testing.T) {
	page := os.Getpagesize()
	mapped, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(mapped) })
	open := mapped[page : 2*page]
	if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}

	r := rand.New(rand.NewPCG(6, 0))
	for _, syntax := range scantest.Syntaxes {
		copy(open, scantest.RandomFile(r, syntax, page))
		for _, size := range []int{1, 63, 64, scan.GroupBytes - 1, scan.GroupBytes, scan.GroupBytes + 1, page} {
			for _, data := range [][]byte{open[:size], open[page-size:]} {
				want := scantest.Read(syntax, string(data)).Tally
				for _, k := range scan.Kernels() {
					s := scan.NewOn(k, syntax)
					s.Feed(data)
					got := s.Finish()
					if got != want {
						t.Fatalf("%s, %+v, %d bytes: got %+v, want %+v", k, syntax, size, got, want)
					}
				}
			}
		}
	}
}
