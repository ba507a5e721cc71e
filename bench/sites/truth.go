package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/tools/references"
)

// truth is what a compiler knows.
type truth struct {
	// sites are by the key of their declaration.
	sites map[string][]trueSite
	// files are those that the compiler read.
	files map[string]bool
	// open holds the names that it could not resolve.
	open map[word]bool
}

type trueSite struct {
	references.Place
	form string
}

type word struct {
	references.Place
	name string
}

func readTruth(path string) (*truth, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t := &truth{sites: map[string][]trueSite{}, files: map[string]bool{}, open: map[word]bool{}}
	for row := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		line, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil || len(fields) != 4 {
			return nil, fmt.Errorf("%s: %q is not FORM, KEY, FILE and LINE", path, row)
		}
		form, key := fields[0], fields[1]
		place := references.Place{File: fields[2], Line: line}
		if form == "open" {
			t.open[word{Place: place, name: key}] = true
			continue
		}
		t.files[place.File] = true
		t.sites[key] = append(t.sites[key], trueSite{Place: place, form: form})
	}
	return t, nil
}
