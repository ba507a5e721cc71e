package jsontree

import (
	"encoding/json"
	"testing"
)

// FuzzParse holds the reader, which checks nothing itself, to encoding/json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":"x\"\u00e9","b":[1,{"c":null}],"a":"last"}`, ` {"\\":"", "e":{}} `, `-1e3`, `{"a":`, `[true,]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text))
		tree, err := Parse(text)
		if valid := json.Valid([]byte(text)); valid != (err == nil) {
			t.Fatalf("valid is %v, but the error is %v", valid, err)
		}
		var object map[string]any
		if json.Unmarshal([]byte(text), &object) != nil {
			return
		}
		if len(tree.Members()) != len(object) {
			t.Fatalf("got %d members, want %d", len(tree.Members()), len(object))
		}
		for key, value := range object {
			if want, _ := value.(string); tree.Get(key) == nil || tree.Get(key).Text() != want {
				t.Errorf("member %q is %+v, want %v", key, tree.Get(key), value)
			}
		}
	})
}
