package dump

import (
	"reflect"
	"strings"
	"testing"
)

func TestFragmentsNeedNoHeaderOrEndMark(t *testing.T) {
	for _, c := range []struct {
		dialect Dialect
		text    string
		want    []FragmentTable
	}{
		{MySQL, "/*!40101 SET NAMES binary*/;\nINSERT INTO `t` VALUES\n" + strings.Repeat(`(1,"a\"),(b'"),`+"\n", 999) + "(2,NULL);\n",
			[]FragmentTable{{Name: "t", Records: 1000}}},
		{MySQL, "CREATE TABLE `t` (\n `id` int,\n KEY `k` (`id`)\n) ENGINE=InnoDB;\n", []FragmentTable{{Name: "t", Columns: []string{"id"}}}},
		{PostgreSQL, strings.Repeat(`INSERT INTO public."T" (a) VALUES ('c:\');`+"\n", 99) + "\n\n",
			[]FragmentTable{{Schema: "public", Name: "T", Columns: []string{"a"}, Records: 99}}},
		{PostgreSQL, "\n\n", nil},
	} {
		got, err := ReadFragment(t.Context(), strings.NewReader(c.text), FragmentOptions{Dialect: c.dialect})
		if err != nil || !reflect.DeepEqual(got.Tables, c.want) || got.Bytes != int64(len(c.text)) {
			t.Errorf("%.60q: got %+v, %v; want %+v", c.text, got, err, c.want)
		}
	}
	_, err := ReadFragment(t.Context(), strings.NewReader("INSERT INTO t VALUES (1),(2)"), FragmentOptions{Dialect: MySQL})
	if err == nil {
		t.Error("a fragment that ends within a statement was counted")
	}
}
