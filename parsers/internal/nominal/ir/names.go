package ir

// Dialect is the name of a language, under which its files store their interfaces and references.
type Dialect string

// Classes is the entry with a List of the top-level classes of a file.
func (d Dialect) Classes() string { return string(d) + " classes" }

// Globals is the entry with a List of the Usings that a file makes for its whole project. Such a file provides it too.
func (d Dialect) Globals() string { return string(d) + " globals" }

// Simple is provided for the name of a top-level class, and Full for that name with its namespace.
func (d Dialect) Simple(name string) string { return string(d) + " " + name }

// Full is described at Simple.
func (d Dialect) Full(namespace, name string) string { return string(d) + " " + namespace + "." + name }

// Space is provided for a namespace that has a class.
func (d Dialect) Space(namespace string) string { return string(d) + " in " + namespace }

// Extension is provided for the name of an extension method.
func (d Dialect) Extension(name string) string { return string(d) + " extension " + name }

// Join puts a name in a namespace, which is empty for the root.
func Join(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}
