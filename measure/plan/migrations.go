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
	// Ordered is set if a number in the file's name, or a Sqitch plan, says when the file runs.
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

// ListMigrations finds the SQL files below a folder in the order in which they run. It leaves out
// the scripts that roll a migration back.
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
		return !oneOf(path.Ext(name), ".sql .ddl .psql .pgsql") || !filename.IsData(name) || isRollback(name, exists)
	})
	if len(names) == 0 {
		return nil, errors.New("holds no .sql files")
	}
	sortByNumbers(names)
	// position numbers, from 1, the scripts that a Sqitch plan names.
	position := map[string]int{}
	for _, name := range all {
		if path.Base(name) != SqitchPlan {
			continue
		}
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		for _, script := range sqitchScripts(string(text), path.Dir(name), exists) {
			position[script] = len(position) + 1
		}
		verify := path.Join(path.Dir(name), "verify") + "/"
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, verify) })
	}
	last := len(position) + 1
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(position[a], last) - cmp.Or(position[b], last) })
	migrations := make([]Migration, len(names))
	for i, name := range names {
		isRepeatable := strings.HasPrefix(path.Base(name), "R__")
		migrations[i] = Migration{name, position[name] > 0 || isRepeatable || strings.ContainsAny(name, "0123456789")}
	}
	return migrations, nil
}

// isRollback reports whether a file is a rollback script. An unclear name, such as 4_scale_down.sql or
// drop_keys.sql, is one only beside its opposite: 4_scale.sql, 4_scale_up.sql or create_keys.sql.
func isRollback(name string, exists map[string]bool) bool {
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
	return migrationPatterns().digits.ReplaceAllStringFunc(text, func(n string) string {
		return fmt.Sprintf("~%030s", strings.TrimLeft(n, "._"))
	})
}

// versionOf returns a sort key for a migration's version, or "" if it has none. A plain number inside a
// numbered folder is no version, since it orders only that folder.
func versionOf(name string) string {
	folder, base := path.Split(name)
	m := migrationPatterns().flyway.FindStringSubmatch(base)
	if m != nil {
		return numericKey(m[1])
	}
	number := base[:len(base)-len(strings.TrimLeft(base, "0123456789._-"))]
	if !strings.ContainsAny(folder, "0123456789") {
		return numericKey(strings.TrimRight(number, "._-"))
	}
	return ""
}

// sortByNumbers sorts by path, and then reorders the versioned files by version across folders. If two
// folders share a version, each folder is a series of its own and the path order stands.
func sortByNumbers(names []string) {
	keys := map[string]string{}
	versions := map[string]string{}
	folderOf := map[string]string{}
	isOneSeries := true
	for _, name := range names {
		keys[name] = numericKey(name)
		versions[name] = versionOf(name)
		version := versions[name]
		if version != "" {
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
				i := slices.IndexFunc(since, func(tag string) bool { return exists[strings.ToLower(script(change+tag))] })
				if i >= 0 {
					changes[earlier] += since[i]
				}
			}
			latest[change] = len(changes)
			tagsBefore[change] = len(tags)
			changes = append(changes, change)
		}
	}
	for _, change := range changes {
		scripts = append(scripts, script(change))
	}
	return scripts
}
