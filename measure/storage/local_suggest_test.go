package storage_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestANearMatchIsSoughtOnlyWhereThatIsCheap(t *testing.T) {
	makeTree(t, "orders.csv")
	hints := func(ctx context.Context) bool {
		return strings.Contains(storage.Local{}.List(ctx, "ordres.csv")[0].Err.Error(), "did you mean orders.csv?")
	}
	for i := range 1999 {
		must(t, os.Link("orders.csv", fmt.Sprint(i)))
	}
	if !hints(t.Context()) || hints(storage.WithoutHints(t.Context())) {
		t.Error("among 2,000 names there must be a hint, unless none is wanted")
	}
	must(t, os.Link("orders.csv", "one more"))
	if hints(t.Context()) {
		t.Error("a larger folder was searched")
	}
}
