package frameworks

// The names in the decorator of an Angular component.
const (
	AngularComponent    = "Component"
	AngularTemplate     = "template"
	AngularTemplateFile = "templateUrl"
	// AngularHost holds bindings of the component's own element, also in a directive.
	AngularHost = "host"
)

// AngularStyleKeys name the style sheets of a component.
var AngularStyleKeys = []string{"styleUrl", "styleUrls"}

var angularWords = set(`true false null undefined typeof void in of let as track on when prefetch hydrate after minimum
	else then trackBy index count first last even odd idle immediate viewport hover interaction timer never`)

// IsAngularKeyword reports whether a word in a template may be the language's own.
func IsAngularKeyword(word string) bool { return angularWords[word] || word[0] == '$' }
