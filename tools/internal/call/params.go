package call

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// MaxRequestBytes bounds a whole request.
const MaxRequestBytes = 4 << 20

// The limits of its parts.
const (
	maxLimit       = 1000
	maxDepth       = 50
	MaxStringBytes = 4096
	maxListLength  = 5000
)

// Param is one parameter of a tool.
type Param struct {
	Name string
	// Type is "string", "integer", "boolean", "object", or "array" (of strings, unless Items says otherwise).
	Type        string
	Description string
	Required    bool
	Enum        []string
	// Min and Max bound an integer, for which a Max of 0 is no bound. Max also lets a string be longer than usual.
	Min, Max int
	// Fields are those of an object.
	Fields []Param
	// Items describes the elements of an array.
	Items *Param
	// Scalar lets a string be given as a number or a truth value, which it then stays.
	Scalar bool
	// Numeric lets a string be given as a number.
	Numeric bool
	// Long lets a string be as long as the request.
	Long bool
}

var (
	EntityKeyParam = Param{
		Name:        "entityKey",
		Type:        "string",
		Required:    true,
		Description: "Key, path[:line] or name",
	}
	EntityKeysParam = Param{Name: "entityKeys", Type: "array", Required: true}
	LimitParam      = Param{Name: "limit", Type: "integer", Min: 1, Max: maxLimit}
	OffsetParam     = Param{Name: "offset", Type: "integer"}
	WorkspaceParam  = Param{Name: "workspaceId", Type: "string"}
	FactTypeParam   = Param{Name: "factType", Type: "string", Enum: Names(kb.FactTypes)}
	EntityTypeParam = Param{Name: "entityType", Type: "string", Enum: Names(kb.EntityTypes)}
)

func DepthParam(byDefault int) Param {
	return Param{Name: "depth", Type: "integer", Min: 1, Max: maxDepth, Description: fmt.Sprintf("Default %d", byDefault)}
}

func Names[T ~string](values []T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}

// schema is JSON Schema with plain single types, which every client takes.
type schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
}

// InputSchema returns the JSON Schema of the tool's arguments.
func (t *Tool) InputSchema() json.RawMessage {
	return Encode(Param{Type: "object", Fields: t.Params}.schema())
}

func (p Param) element() *Param { return cmp.Or(p.Items, &Param{Type: "string", Required: true}) }

func (p Param) schema() *schema {
	s := &schema{Type: p.Type, Description: p.Description, Enum: p.Enum}
	switch p.Type {
	case "array":
		s.Items = p.element().schema()
	case "object":
		s.Properties = map[string]*schema{}
		for _, field := range p.Fields {
			s.Properties[field.Name] = field.schema()
			if field.Required {
				s.Required = append(s.Required, field.Name)
			}
		}
	}
	return s
}

// checkArguments returns the arguments in the exact types of the parameters.
func (t *Tool) checkArguments(args []byte) ([]byte, error) {
	if len(args) > MaxRequestBytes {
		return nil, Problemf(ReasonArguments, "the arguments of %s are longer than %d bytes", t.Name, MaxRequestBytes)
	}
	var value any = map[string]any{}
	args = bytes.TrimSpace(args)
	if len(args) > 0 && string(args) != "null" {
		if err := json.Unmarshal(args, &value); err != nil {
			return nil, Problemf(ReasonArguments, "the arguments of %s are not valid JSON: %v", t.Name, err)
		}
	}
	value, err := Param{Type: "object", Fields: t.Params}.check("", value)
	if err != nil {
		return nil, Problemf(ReasonArguments, "%s: %v", t.Name, err)
	}
	return Encode(value), nil
}

func (p Param) check(path string, value any) (any, error) {
	want := "a string"
	switch p.Type {
	case "string":
		switch value.(type) {
		case float64, bool:
			if p.Scalar {
				return value, nil
			}
		}
		if n, ok := value.(float64); ok && p.Numeric {
			value = strconv.FormatFloat(n, 'f', -1, 64) // an id that a reply gave as a number
		}
		if s, ok := value.(string); ok {
			return s, p.checkString(path, s)
		}
	case "integer":
		// Models often quote numbers, and nothing else could be meant.
		if n, err := strconv.ParseFloat(fmt.Sprint(value), 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return int64(n), p.checkRange(path, int64(n))
		}
		want = "a whole number"
	case "boolean":
		if _, ok := value.(bool); ok {
			return value, nil
		}
		want = "true or false"
	case "array":
		if list, ok := value.([]any); ok {
			return list, p.checkList(path, list)
		}
		want = "a list of " + p.element().Type + "s"
	case "object":
		if object, ok := value.(map[string]any); ok {
			return object, p.checkFields(path, object)
		}
		want = "an object"
	}
	if path == "" {
		path = "the arguments"
	}
	return nil, fmt.Errorf("%s must be %s, not %s", path, want, text.Clip(string(Encode(value)), 60))
}

func (p Param) checkString(path, s string) error {
	switch {
	case len(s) > max(p.Max, MaxStringBytes) && !p.Long:
		return fmt.Errorf("%s is longer than %d bytes", path, max(p.Max, MaxStringBytes))
	case p.Required && strings.TrimSpace(s) == "":
		return fmt.Errorf("%s must not be empty", path)
	case p.Enum != nil && !slices.Contains(p.Enum, s):
		return fmt.Errorf("%s must be one of %s, not %q", path, strings.Join(p.Enum, ", "), text.Clip(s, 60))
	}
	return nil
}

func (p Param) checkRange(path string, n int64) error {
	switch {
	case p.Max != 0 && (n < int64(p.Min) || n > int64(p.Max)):
		return fmt.Errorf("%s must be between %d and %d, not %d", path, p.Min, p.Max, n)
	case n < int64(p.Min):
		return fmt.Errorf("%s must be at least %d, not %d", path, p.Min, n)
	}
	return nil
}

func (p Param) checkList(path string, list []any) (err error) {
	if len(list) == 0 || len(list) > maxListLength {
		return fmt.Errorf("%s must have between 1 and %d elements, not %d", path, maxListLength, len(list))
	}
	for i, element := range list {
		if list[i], err = p.element().check(fmt.Sprintf("%s[%d]", path, i), element); err != nil {
			return err
		}
	}
	return nil
}

func (p Param) checkFields(path string, object map[string]any) (err error) {
	var known []string
	for _, field := range p.Fields {
		known = append(known, field.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no parameter %q.%s It takes: %s",
				text.Clip(strings.TrimPrefix(path+"."+name, "."), 60), text.DidYouMean(name, known), strings.Join(known, ", "))
		}
	}
	for _, field := range p.Fields {
		at := strings.TrimPrefix(path+"."+field.Name, ".")
		switch value := object[field.Name]; {
		case value == nil && field.Required:
			return fmt.Errorf("%s is required", at)
		case value == nil || (value == "" && !field.Required):
			delete(object, field.Name)
		default:
			if object[field.Name], err = field.check(at, value); err != nil {
				return err
			}
		}
	}
	return nil
}
