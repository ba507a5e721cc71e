package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

type record interface{ header() *Header }

// decode reads a record. It looks at the version first, since a newer one may have any shape.
func decode(path string, data []byte, into record) error {
	decoded, err := text.Decode(data)
	var version struct{ SchemaVersion int }
	if err == nil {
		err = json.Unmarshal([]byte(decoded.Text), &version)
	}
	switch {
	case err != nil:
	case version.SchemaVersion > SchemaVersion:
		return workfile.Refusef("%s has schemaVersion %d, and this bunner-kb reads up to %d; upgrade it. The file is left as it is", path, version.SchemaVersion, SchemaVersion)
	case version.SchemaVersion < 1:
		err = errors.New("it has no schemaVersion")
	default:
		err = json.Unmarshal([]byte(decoded.Text), into)
	}
	var syntax *json.SyntaxError
	var wrongType *json.UnmarshalTypeError
	if errors.As(err, &syntax) {
		err = fmt.Errorf("line %d: %w", 1+strings.Count(decoded.Text[:max(0, syntax.Offset-1)], "\n"), err)
	} else if errors.As(err, &wrongType) {
		err = fmt.Errorf("%q cannot be of the type %s", wrongType.Field, wrongType.Value)
	}
	if err != nil {
		return malformed(path, err)
	}
	into.header().path, into.header().stored = path, data
	return nil
}

func malformed(path string, cause error) error {
	return workfile.Refusef("%s is malformed (%v); repair or remove it. The file is left as it is", path, cause)
}

// Encode writes a value as JSON for people to read.
func Encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // its types cannot fail to encode
	return out.Bytes()
}

// encode writes the fields of a record in their fixed order, and after them any that it had and this program does not know.
func encode(r record) []byte {
	stored := r.header().stored
	decoded, _ := text.Decode(stored)
	return workfile.Restyle(string(Encode(json.RawMessage(keepUnknown(reflect.TypeOf(r).Elem(), Encode(r), []byte(decoded.Text))))), stored)
}

type member struct {
	name  string
	value json.RawMessage
}

func membersOf(object []byte) (members []member, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		var m member
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&m.value) != nil {
			return nil, false
		}
		m.name, _ = name.(string)
		members = append(members, m)
	}
	return members, true
}

func keepUnknown(kind reflect.Type, now, before []byte) []byte {
	old, isObject := membersOf(before)
	if kind.Kind() != reflect.Struct || !isObject {
		return now
	}
	members, _ := membersOf(now)
	fields := reflect.VisibleFields(kind)
	for _, was := range old {
		known := slices.IndexFunc(fields, func(f reflect.StructField) bool {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			return name != "" && strings.EqualFold(name, was.name) // as decoding matches them
		})
		if i := slices.IndexFunc(members, func(m member) bool { return strings.EqualFold(m.name, was.name) }); known < 0 {
			members = append(members, was)
		} else if i >= 0 {
			members[i].value = keepUnknown(fields[known].Type, members[i].value, was.value)
		}
	}
	var written [][]byte
	for _, m := range members {
		written = append(written, slices.Concat(Encode(m.name), []byte(":"), m.value))
	}
	return slices.Concat([]byte("{"), bytes.Join(written, []byte(",")), []byte("}"))
}
