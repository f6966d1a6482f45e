package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// SqitchPlan is the file that orders the scripts in the deploy folder beside it.
const SqitchPlan = "sqitch.plan"

// Migration is a file of SQL in a folder.
type Migration struct {
	Path string
	// Ordered is set if a number or a plan says when it runs.
	Ordered bool
}

var migrationPatterns = sync.OnceValue(func() (p struct{ undoes, undoWord, flyway, digits *regexp.Regexp }) {
	const undo = `downs?|undo|rollbacks?|revert|downgrades?`
	p.undoes = regexp.MustCompile(`(^|/)U\d[\d._]*__|(?i:(^|/)(` + undo + `)/|(^|[/.]|\d[_-])(` + undo + `)\.\w+$|\d\.undo\.)`)
	p.undoWord = regexp.MustCompile(`(?i)[-_.]?(` + undo + `|drop|uninstall)`)
	p.flyway = regexp.MustCompile(`^[VvB](\d[\d._]*?)(__|\.\w+$)`)
	p.digits = regexp.MustCompile(`[._]?\d+`)
	return p
})

// ListMigrations finds the SQL files below a folder in the order in which they run, without those that undo one.
func ListMigrations(folder fs.FS) ([]Migration, error) {
	all, err := doublestar.Glob(folder, "**/*", doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, err
	}
	exists := map[string]bool{}
	for _, name := range all {
		exists[strings.ToLower(name)] = true
	}
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return !oneOf(path.Ext(name), ".sql .ddl .psql .pgsql") || !filename.IsData(name) || undoesAnother(name, exists)
	})
	if len(names) == 0 {
		return nil, errors.New("holds no .sql files")
	}
	sortByNumbers(names)
	// place counts from 1, for the scripts that a plan names.
	place := map[string]int{}
	for _, name := range all {
		if path.Base(name) != SqitchPlan {
			continue
		}
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		for _, script := range sqitchScripts(string(text), path.Dir(name), exists) {
			place[script] = len(place) + 1
		}
		verify := path.Join(path.Dir(name), "verify") + "/"
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, verify) })
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(place[a], len(place)+1) - cmp.Or(place[b], len(place)+1) })
	migrations := make([]Migration, len(names))
	for i, name := range names {
		isRepeatable := strings.HasPrefix(path.Base(name), "R__")
		migrations[i] = Migration{name, place[name] > 0 || isRepeatable || strings.ContainsAny(name, "0123456789")}
	}
	return migrations, nil
}

// undoesAnother goes by the name alone where that is plain. 4_scale_down.sql and drop_keys.sql undo
// something only beside a 4_scale.sql, a 4_scale_up.sql or a create_keys.sql.
func undoesAnother(name string, exists map[string]bool) bool {
	if migrationPatterns().undoes.MatchString(name) {
		return true
	}
	folder, base := path.Split(strings.ToLower(name))
	for _, span := range migrationPatterns().undoWord.FindAllStringSubmatchIndex(base, -1) {
		twins := []string{base[:span[0]] + base[span[1]:]}
		for opposite := range strings.FieldsSeq("up do upgrade deploy create install") {
			twins = append(twins, base[:span[2]]+opposite+base[span[3]:])
		}
		if slices.ContainsFunc(twins, func(twin string) bool { return exists[folder+twin] }) {
			return true
		}
	}
	return false
}

// numericKey sorts V2__a, V2.1__b and V10__c in that order. The ~ puts a further number after any other text.
func numericKey(text string) string {
	return migrationPatterns().digits.ReplaceAllStringFunc(text, func(n string) string { return fmt.Sprintf("~%030s", strings.TrimLeft(n, "._")) })
}

// versionOf is "" for a file that has no version of its own. In a numbered folder, a plain number only
// counts within that folder.
func versionOf(name string) string {
	folder, base := path.Split(name)
	if m := migrationPatterns().flyway.FindStringSubmatch(base); m != nil {
		return numericKey(m[1])
	}
	if number := base[:len(base)-len(strings.TrimLeft(base, "0123456789._-"))]; !strings.ContainsAny(folder, "0123456789") {
		return numericKey(strings.TrimRight(number, "._-"))
	}
	return ""
}

// sortByNumbers orders by path, and then the files with versions by those, whatever their folders. If
// two folders share a version, each has a series of its own.
func sortByNumbers(names []string) {
	keys, versions, folderOf := map[string]string{}, map[string]string{}, map[string]string{}
	isOneSeries := true
	for _, name := range names {
		keys[name], versions[name] = numericKey(name), versionOf(name)
		if version := versions[name]; version != "" {
			folderOf[version] = cmp.Or(folderOf[version], path.Dir(name))
			isOneSeries = isOneSeries && folderOf[version] == path.Dir(name)
		}
		if strings.HasPrefix(path.Base(name), "R__") { // Flyway runs these last.
			keys[name] = "\xff" + path.Base(name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	if !isOneSeries {
		return
	}
	series := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return versions[name] == "" })
	slices.SortStableFunc(series, func(a, b string) int { return strings.Compare(versions[a], versions[b]) })
	for i, name := range names {
		if versions[name] != "" {
			names[i], series = series[0], series[1:]
		}
	}
}

// sqitchScripts lists the deploy scripts of a plan. When a change is reworked, its earlier script takes
// the name of a tag that follows it, as in users@v1.sql.
func sqitchScripts(plan, folder string, exists map[string]bool) (scripts []string) {
	script := func(name string) string { return path.Join(folder, "deploy", name+".sql") }
	var changes, tags []string
	tagsBefore := map[string]int{}
	latest := map[string]int{}
	for line := range strings.Lines(plan) {
		words := strings.Fields(strings.TrimLeft(line, "+ \t"))
		switch {
		case len(words) == 0 || strings.ContainsAny(words[0][:1], "%#-"):
		case words[0][0] == '@':
			tags = append(tags, words[0])
		default:
			change := words[0]
			if earlier, isReworked := latest[change]; isReworked {
				since := tags[tagsBefore[change]:]
				if i := slices.IndexFunc(since, func(tag string) bool { return exists[strings.ToLower(script(change+tag))] }); i >= 0 {
					changes[earlier] += since[i]
				}
			}
			latest[change], tagsBefore[change] = len(changes), len(tags)
			changes = append(changes, change)
		}
	}
	for _, change := range changes {
		scripts = append(scripts, script(change))
	}
	return scripts
}
