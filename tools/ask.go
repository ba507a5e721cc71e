package tools

import (
	"context"

	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Args are the arguments of a call by a front end, by parameter. One that is empty or zero is left to its default.
type Args map[string]any

// JSON returns them as a client would send them.
func (a Args) JSON() []byte {
	given := Args{}
	for name, value := range a {
		if value != "" && value != 0 {
			given[name] = value
		}
	}
	return call.Encode(given)
}

// Call runs the tool with a name.
func Call(ctx context.Context, workspace *Workspace, name string, args Args) Reply {
	tool, err := Find(name)
	if err != nil {
		return Failure(err)
	}
	return tool.Call(ctx, workspace, args.JSON())
}

// CallWhole is Call for a front end that shows a list to its end. The answer is worked out once, on one state.
func CallWhole(ctx context.Context, workspace *Workspace, name string, args Args) Reply {
	return Call(call.WithWholeLists(ctx), workspace, name, args)
}
