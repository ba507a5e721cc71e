package parsers

import (
	"encoding/json"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
)

// Wiring is how a file takes part in a running application, in terms that are the same for every language.
// A parser gives what the file alone shows, and a resolver what takes other files to tell.
type Wiring struct {
	EntryPoints []EntryPoint `json:"entryPoints,omitempty"`
	// Requests are matched with the routes of all languages, once those are linked.
	Requests []route.Request `json:"requests,omitempty"`
}

// EntryPoint says that something outside the graph uses an entity, which any file may declare.
type EntryPoint struct {
	Key string `json:"key"`
	// Reason is a clause such as "Next.js loads it as a page".
	Reason string    `json:"reason"`
	Extent kb.Extent `json:"extent"`
}

// Enter adds an entry point.
func (w *Wiring) Enter(key, reason string) {
	w.EntryPoints = append(w.EntryPoints, EntryPoint{Key: key, Reason: reason, Extent: kb.Itself})
}

// EnterWhole adds an entry point with all that it exports or has.
func (w *Wiring) EnterWhole(key, reason string) {
	w.EntryPoints = append(w.EntryPoints, EntryPoint{Key: key, Reason: reason, Extent: kb.Whole})
}

// EnterMembers makes entry points of the members of an entity, for as long as something uses that.
func (w *Wiring) EnterMembers(key, reason string) {
	w.EntryPoints = append(w.EntryPoints, EntryPoint{Key: key, Reason: reason, Extent: kb.Members})
}

// wiringLanguage is the key under which the wiring of an Output is stored, to be handed on when the file is linked.
const wiringLanguage = "wiring"

func storeWiring(out *Output) error {
	if out.EntryPoints == nil && out.Requests == nil {
		return nil
	}
	data, err := json.Marshal(out.Wiring)
	out.SetReferences(wiringLanguage, data)
	return err
}

type wiringResolver struct{}

func (wiringResolver) Language() string { return wiringLanguage }

func (wiringResolver) Link(_ string, references []byte, _ Host, out *Links) error {
	var stored Wiring
	err := json.Unmarshal(references, &stored)
	out.EntryPoints = append(out.EntryPoints, stored.EntryPoints...)
	out.Requests = append(out.Requests, stored.Requests...)
	return err
}
