// Package dump is the format of database dumps that are one SQL text.
package dump
