// Package answers calls the tools for the front ends that show their replies to people, the command line and the page.
// A reply is taken as plain JSON, so that neither can know more than an agent does.
package answers

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

// Object is a JSON object, of arguments or in a reply. What is missing or of another type reads as empty.
type Object map[string]any

// Text returns a string.
func (o Object) Text(name string) string { s, _ := o[name].(string); return s }

// Int returns a whole number.
func (o Object) Int(name string) int { n, _ := o[name].(float64); return int(n) }

// Is returns a truth value.
func (o Object) Is(name string) bool { return o[name] == true }

// Get returns an object.
func (o Object) Get(name string) Object { inner, _ := o[name].(map[string]any); return inner }

// List returns a list of objects.
func (o Object) List(name string) []Object { return elements[Object](o, name) }

// Texts returns a list of strings.
func (o Object) Texts(name string) []string { return elements[string](o, name) }

func elements[As any](o Object, name string) (all []As) {
	list, _ := o[name].([]any)
	for _, element := range list {
		if inner, ok := element.(map[string]any); ok {
			element = Object(inner)
		}
		if as, ok := element.(As); ok {
			all = append(all, as)
		}
	}
	return all
}

// Answer is the reply of a tool, as it was given and as an Object.
type Answer struct {
	tools.Reply
	Object
}

// Ask calls a tool. Arguments that are empty or zero are left to their defaults.
func Ask(ctx context.Context, engine *sync.Engine, name string, args Object) Answer {
	given := Object{}
	for key, value := range args {
		if value != "" && value != 0 {
			given[key] = value
		}
	}
	data, _ := json.Marshal(given)
	tool, err := tools.Find(name)
	if err != nil {
		return Of(tools.Failure(err))
	}
	return Of(tool.Call(ctx, engine, data))
}

// Of reads a reply.
func Of(reply tools.Reply) Answer {
	answer := Answer{Reply: reply}
	_ = json.Unmarshal([]byte(answer.JSON), &answer.Object) // a reply is always an object
	return answer
}

// AskAll follows nextOffset to the end, joining the named lists of all pages in the first.
func AskAll(ctx context.Context, engine *sync.Engine, name string, args Object, lists ...string) Answer {
	args["limit"] = 1000
	return AskWhole(ctx, engine, name, args, lists...)
}

// AskWhole is AskAll for a tool that may take no limit. It also joins texts.
func AskWhole(ctx context.Context, engine *sync.Engine, name string, args Object, fields ...string) Answer {
	all := Ask(ctx, engine, name, args)
	for page := all; page.Int("nextOffset") > 0; {
		args["offset"] = page.Int("nextOffset")
		if page = Ask(ctx, engine, name, args); page.Error != "" {
			return page
		}
		for _, field := range fields {
			before, _ := all.Object[field].([]any)
			switch more := page.Object[field].(type) {
			case []any:
				all.Object[field] = append(before, more...)
			case string:
				all.Object[field] = all.Text(field) + more
			}
		}
	}
	delete(all.Object, "nextOffset")
	data, _ := json.Marshal(all.Object)
	all.JSON = string(data)
	return all
}

// Name returns the part of a key that says most to a person who also sees its file.
func Name(key string) string {
	_, rest, _ := strings.Cut(key, ":")
	if _, name, ok := strings.Cut(rest, "#"); ok {
		return name
	}
	if strings.HasPrefix(key, "pkg:") || rest == "" {
		return strings.TrimPrefix(key, "pkg:")
	}
	return rest[strings.LastIndexByte(rest, '/')+1:]
}
