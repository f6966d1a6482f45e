package plan

import (
	"slices"
	"strings"
	"testing"
)

func csvFile(path string, records int64) File {
	return File{Path: path, Size: &Size{Records: records, UnpackedBytes: 100 * records, Bytes: 100 * records}, CanCut: true}
}

func tableOf(p *Plan, path string) string {
	for _, table := range p.Tables {
		if slices.Contains(table.Files, path) {
			return table.Name
		}
	}
	for _, ambiguity := range p.Ambiguous {
		if ambiguity.Path == path {
			return strings.Join(ambiguity.Tables, " or ")
		}
	}
	return ""
}

const manyNames = `CREATE TABLE public.area (); CREATE TABLE public.area_type (); CREATE TABLE iso_3166 (); CREATE TABLE iso_3166_1 ();
CREATE TABLE "Order Details" (); CREATE TABLE sales.orders (); CREATE TABLE audit.orders (); CREATE TABLE release (); CREATE TABLE user_data ();`

func TestFileNames(t *testing.T) {
	schema := schemaOf(t, manyNames)
	for want, paths := range map[string][]string{
		"area": {
			"mbdump/area", "AREA.CSV", "area.tsv.gz", "public.area.csv", "public_area.csv", "shop.public.area.csv", "area_2026-01-31.csv",
			"area_20260131T120000Z.csv", "area-part-0001.csv.zst", "area.part2.csv", "area.csv.001", "area (2).csv", "01_area.csv",
			"2026-01-31_area.csv", "area_1_of_3.csv", "area_export_20260131.csv", "shop.area.00001.dat", "area20260131.csv",
			"area/part-00000-9f1c.c000.csv", "area/year=2026/01/000000_0", "area/europe.csv", "area.xlsx/Sheet1", "all.zip/dump/area.csv",
		},
		"area_type":                    {"area_type.csv", "AreaType_2.csv", "book.xlsx/Area Type"},
		"iso_3166_1":                   {"iso_3166_1", "iso_3166_1_20260131.csv"},
		"Order Details":                {"order_details.csv", "dbo.OrderDetails.txt"},
		"user_data":                    {"user_data.csv"},
		"sales.orders":                 {"sales.orders.csv", "sales/orders.csv", "sales/orders/part-0.csv"},
		"sales.orders or audit.orders": {"orders.csv"},
		"":                             {"area_alias.csv", "subarea.csv", "audit.area.csv", "area/other/notes.csv", "-"},
	} {
		for _, path := range paths {
			if got := tableOf(planOf(t, []File{csvFile(path, 1)}, schema, Options{}), path); got != want {
				t.Errorf("%s goes to %q, want %q", path, got, want)
			}
		}
	}
}

func TestFolderOrSourceOfSeveralTablesNamesNone(t *testing.T) {
	files := []File{csvFile("release/area", 1), csvFile("release/area_type", 1), csvFile("release/TIMESTAMP", 1), csvFile("x/area.csv", 1)}
	for i, source := range []string{"release", "release", "release", "User Data"} {
		files[i].Source = source
	}
	p := planOf(t, files, schemaOf(t, manyNames), Options{})
	for i, want := range []string{"area", "area_type", "", "user_data"} {
		if got := tableOf(p, files[i].Path); got != want {
			t.Errorf("%s goes to %q, want %q", files[i].Path, got, want)
		}
	}
}

func TestWithoutSchemaFilesNameTheTables(t *testing.T) {
	var files []File
	for _, path := range []string{"d/a_2026-01-30.csv", "d/A_2026-01-31.csv.gz", "d/b/part-0.csv", "d/b/part-1.csv", "d/iso_3166_1", "d/iso_3166_2", "2026.csv"} {
		files = append(files, csvFile(path, 1))
	}
	if got := outline(planOf(t, files, nil, Options{})); got != "2026 a b iso_3166_1 iso_3166_2" {
		t.Errorf("tables: %s", got)
	}
}
