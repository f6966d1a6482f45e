package main

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/database/mysql"
	"github.com/weighbridge/weighbridge/measure/database/postgres"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// openUserDatabase checks the URL of a user's database, and does not connect.
func openUserDatabase(url string) (database.Database, error) {
	kind, err := database.KindOf(url)
	if err != nil {
		return nil, err
	}
	if kind == database.MySQL {
		return mysql.Open(url)
	}
	return postgres.Open(url)
}

// isLogin reports whether an argument holds a database's password.
func isLogin(arg string) bool {
	if _, isStorage := storage.DriverOf(arg); isStorage || !database.HasPassword(arg) {
		return false
	}
	_, err := os.Stat(arg)
	return err != nil
}

// refuseLogins stops a URL that lacks its flag from being taken for a path, which every result would repeat.
func refuseLogins(paths []string) error {
	if slices.ContainsFunc(paths, isLogin) {
		return usageErrorf("one of the paths looks like a database and its password; a database goes after --loaded, --trial or --database")
	}
	return nil
}

// withoutLogins blots out of a message each argument that holds a password, such as a URL after the wrong flag.
func withoutLogins(message string, args []string) string {
	for _, arg := range args {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		if isLogin(arg) {
			const blot = "[a database's login]"
			message = strings.NewReplacer(strconv.Quote(arg), blot, arg, blot).Replace(message)
		}
	}
	return message
}
