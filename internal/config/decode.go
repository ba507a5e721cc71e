package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/jsonc"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// decoder fills a Config token by token, because encoding/json gives no position for an unknown
// key, ignores letter case, and takes null and repeated keys silently.
type decoder struct {
	file   string
	source string
	data   []byte // source without comments, at the same offsets
	tokens *json.Decoder
	// offsets holds where each value began, by its dotted path, for the errors of later checks.
	offsets map[string]int
}

func (s Source) parse(source string) (*Config, error) {
	config := Default()
	d := &decoder{file: s.Path(), source: source, data: jsonc.ToJSON([]byte(source)), offsets: map[string]int{}}
	if len(bytes.TrimSpace(d.data)) == 0 {
		return config, nil
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(d.data, new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, d.errorAt(max(0, int(syntax.Offset)-1), "%v", err)
	}
	d.tokens = json.NewDecoder(bytes.NewReader(d.data))
	d.tokens.UseNumber()
	if err := d.value("", reflect.ValueOf(config).Elem()); err != nil {
		return nil, err
	}
	if path, problem := s.check(config); problem != "" {
		return nil, d.errorAt(d.offsets[path], "%s: %s", path, problem)
	}
	return config, nil
}

func (d *decoder) errorAt(offset int, format string, args ...any) error {
	before := d.source[:min(offset, len(d.source))]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("%s:%d:%d: %s", d.file, strings.Count(before, "\n")+1, column, fmt.Sprintf(format, args...))
}

// next returns the next token and its offset. The syntax has been checked, so it cannot fail.
func (d *decoder) next() (json.Token, int) {
	rest := d.data[d.tokens.InputOffset():]
	offset := len(d.data) - len(bytes.TrimLeft(rest, " \t\n,:"))
	token, _ := d.tokens.Token()
	return token, offset
}

func (d *decoder) value(path string, into reflect.Value) error {
	token, offset := d.next()
	d.offsets[path] = offset
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	want := "an object"
	switch into.Kind() {
	case reflect.Bool, reflect.String:
		if reflect.TypeOf(token) == into.Type() {
			into.Set(reflect.ValueOf(token))
			return nil
		}
		want = map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "a string"}[into.Kind()]
	case reflect.Int:
		number, _ := token.(json.Number)
		if n, err := strconv.Atoi(string(number)); err == nil {
			into.SetInt(int64(n))
			return nil
		}
		want = "a whole number"
	case reflect.Slice:
		if token == json.Delim('[') {
			return d.list(path, into)
		}
		want = "a list"
	default:
		if token == json.Delim('{') {
			return d.object(path, into)
		}
	}
	if path == "" {
		path = "the configuration"
	}
	return d.errorAt(offset, "%s must be %s, not %s", path, want, describe(token))
}

func describe(token json.Token) string {
	switch token {
	case json.Delim('['):
		return "a list"
	case json.Delim('{'):
		return "an object"
	}
	written, _ := json.Marshal(token)
	return text.Clip(string(written), 60)
}

func (d *decoder) list(path string, into reflect.Value) error {
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	for d.tokens.More() {
		element := reflect.New(into.Type().Elem()).Elem()
		if err := d.value(fmt.Sprintf("%s[%d]", path, into.Len()), element); err != nil {
			return err
		}
		into.Set(reflect.Append(into, element))
	}
	d.next()
	return nil
}

func (d *decoder) object(path string, into reflect.Value) error {
	for d.tokens.More() {
		token, offset := d.next()
		key, _ := token.(string)
		child := strings.TrimPrefix(path+"."+key, ".")
		var field reflect.Value
		if into.Kind() == reflect.Map {
			field = reflect.New(into.Type().Elem()).Elem()
		} else {
			keys := keysOf(into.Type())
			i := slices.Index(keys, key)
			if i < 0 {
				return d.errorAt(offset, "unknown key %q.%s The keys here are: %s", child, text.DidYouMean(key, keys), strings.Join(keys, ", "))
			}
			field = into.Field(i)
		}
		if _, repeated := d.offsets[child]; repeated {
			return d.errorAt(offset, "the key %q is given twice", child)
		}
		if err := d.value(child, field); err != nil {
			return err
		}
		if into.Kind() == reflect.Map {
			into.SetMapIndex(reflect.ValueOf(key), field)
			d.offsets[child] = offset
		}
	}
	d.next()
	return nil
}

func keysOf(t reflect.Type) []string {
	keys := make([]string, t.NumField())
	for i := range keys {
		keys[i] = t.Field(i).Tag.Get("json")
	}
	return keys
}
