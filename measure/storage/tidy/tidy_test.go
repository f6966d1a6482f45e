package tidy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func enterFolderOf(t *testing.T, paths ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPastedPathsAreFound(t *testing.T) {
	const persian = "drop/\u0645\u06cc\u200c\u0631\u0648\u062f.csv"
	enterFolderOf(t, "drop/café.csv", "drop/ spaced.csv", "'quoted'", persian)
	for _, c := range []struct{ given, used, removed string }{
		{" drop/café.csv\u00a0\n", "drop/café.csv", "surrounding spaces"},
		{`"drop/café.csv"`, "drop/café.csv", "wrapping quotes"},
		{" “\u202adrop/*.csv”", "drop/*.csv", "surrounding spaces, wrapping quotes and invisible characters"},
		{"drop\u200b/caf\u00adé.csv", "drop/café.csv", "invisible characters"},
		{"drop /café.csv", "drop/café.csv", "surrounding spaces"},
		{"\ufeffdrop\u200b" + persian[4:], persian, "invisible characters"},
		{"drop/ spaced.csv", "drop/ spaced.csv", ""},
		{"'quoted'", "'quoted'", ""},
		{" drop/cafe.csv", " drop/cafe.csv", ""},
	} {
		if _, used, removed := List(t.Context(), storage.Local{}.List, c.given); used != c.used || removed != c.removed {
			t.Errorf("%+q: got %+q without %q", c.given, used, removed)
		}
	}
}

func TestAMissingPathSuggestsANearMatch(t *testing.T) {
	enterFolderOf(t, "exports/orders.csv", "exports/café.csv", "exports/parts.csv.gz", "exports/.secret.csv")
	for given, want := range map[string]string{
		"exports/order.csv":      "exports/orders.csv?",
		"Export/ORDERS.CSV":      "exports/orders.csv?",
		"exports/cafe\u0301.csv": "exports/café.csv?",
		"exports/parts.csv":      "exports/parts.csv.gz?",
		"export/*.csv":           "exports",
		"exports/secret.csv":     "check the path",
		"exports/returns.csv":    "check the path",
	} {
		entries, _, _ := List(t.Context(), storage.Local{}.List, given)
		if err := entries[0].Err; !storage.HasStatus(err, storage.StatusMissing) || !strings.Contains(filepath.ToSlash(err.Error()), want) {
			t.Errorf("%q: got %v, want %q", given, err, want)
		}
	}
}
