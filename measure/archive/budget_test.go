package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

func TestLargeWindowsWaitAndOrdinaryOnesDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var budget Budget
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		results := make(chan error, 4)
		reserve := func(bytes int64) (end func()) {
			account := budget.NewAccount(ctx, nil)
			end = account.Scope()
			go func() { results <- account.Reserve(bytes) }()
			synctest.Wait()
			return end
		}
		expect := func(when string, answers int) {
			t.Helper()
			synctest.Wait()
			if len(results) != answers {
				t.Fatalf("%s: %d requests are answered, want %d", when, len(results), answers)
			}
		}
		endFirst := reserve(maxWindowBytes)
		reserve(halfBudgetBytes)
		expect("with the large half full", 1)
		reserve(ordinaryWindowBytes)
		expect("after an ordinary request", 2)
		endFirst()
		expect("after a release", 3)
		reserve(halfBudgetBytes)
		cancel()
		expect("after cancelling", 4)
		for i := range 4 {
			if err := <-results; (err != nil) != (i == 3) {
				t.Errorf("answer %d is %v", i, err)
			}
		}
	})
}

// A deadlock would fail this test, because it runs under synctest.
func TestNestedReservationsEndAndStayBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const layers, largest = 3, 128 << 20
		var budget Budget
		var group sync.WaitGroup
		for seed := range uint64(200) {
			group.Go(func() {
				r := rand.New(rand.NewPCG(seed, 0))
				account := budget.NewAccount(t.Context(), nil)
				defer account.Scope()()
				for range layers {
					if err := account.Reserve(largest >> r.IntN(6)); err != nil {
						t.Error(err)
					}
					budget.mu.Lock()
					if max(budget.used[0], budget.used[1]) > halfBudgetBytes+layers*largest {
						t.Errorf("%d bytes are in use", budget.used)
					}
					budget.mu.Unlock()
					time.Sleep(time.Duration(r.IntN(100)))
				}
			})
		}
		group.Wait()
		if budget.used != [2]int64{} || len(budget.holders) > 0 {
			t.Errorf("%d bytes are never released", budget.used)
		}
	})
}

func TestADecoderReservesTheWindowOfEachFrame(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	data := make([]byte, 300_000)
	for i := range 150_000 { // so that some blocks are stored, and some are runs
		data[i] = byte(r.Uint32())
	}
	for packing, c := range map[Packing]struct {
		small, large []string
		between      string
	}{
		Zstd: {[]string{"--zstd=wlog=20", "--no-check"}, []string{"--long=25"}, "\x50\x2a\x4d\x18\x02\x00\x00\x00ab"},
		Xz: {[]string{"--lzma2=dict=1M", "-T2", "--block-size=70k", "--check=sha256"},
			[]string{"--delta", "--lzma2=dict=24M"}, "\x00\x00\x00\x00"},
	} {
		small := scantest.Pipe(t, data, string(packing), c.small...)
		large := scantest.Pipe(t, data, string(packing), c.large...)
		resources := ownResources(never)
		end := resources.Memory.Scope()
		d := NewDecoder(packing, bytes.NewReader(slices.Concat(small, []byte(c.between), large)), resources)
		for _, want := range []int64{1 << 20, 32 << 20} {
			if _, err := io.ReadFull(d, make([]byte, len(data)-1000)); err != nil || resources.Memory.heldBytes != want {
				t.Errorf("%s: holds %d bytes (%v), want %d", packing, resources.Memory.heldBytes, err, want)
			}
		}
		end()
		if _, err := d.Read(data[:1]); err == nil || resources.Memory.heldBytes != 0 {
			t.Errorf("%s: holds %d bytes after its scope, and reads with %v", packing, resources.Memory.heldBytes, err)
		}
		// This stream reuses the decoder that was stopped halfway.
		if got, err := io.ReadAll(NewDecoder(packing, bytes.NewReader(large), resources)); err != nil ||
			!bytes.Equal(got, data) {
			t.Errorf("%s: the next file gives %d bytes and %v", packing, len(got), err)
		}
	}
}

func TestTheLayersOfOneFileHaveALimit(t *testing.T) {
	account := ownResources(never).Memory
	err := errors.Join(account.Reserve(maxWindowBytes), account.Reserve(maxWindowBytes))
	if err != nil || !errors.Is(account.Reserve(1), errNestedWindows) {
		t.Errorf("got %v for two windows, or no refusal for a third", err)
	}
}
