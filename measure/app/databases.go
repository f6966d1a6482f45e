package app

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/database"
)

// Database is a user's database, under the name that it was given when the server started.
type Database struct {
	Name string
	database.Database
}

// Databases lists those that a plan may use.
func (s *Service) Databases() []Database { return s.config.Databases }

// database never repeats a name that it does not know, since that may be a URL with a password.
func (s *Service) database(name string) (Database, error) {
	var names []string
	for _, db := range s.config.Databases {
		if db.Name == name {
			return db, nil
		}
		names = append(names, db.Name)
	}
	if len(names) == 0 {
		return Database{}, invalidf("database", "the server knows no database; start it with --database NAME=URL")
	}
	return Database{}, invalidf("database", "give the name of one of the server's databases: %s", strings.Join(names, ", "))
}
