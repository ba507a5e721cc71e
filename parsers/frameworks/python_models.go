package frameworks

import (
	"slices"
	"strings"
)

// IsPythonRecordDecorator reports whether a decorator, by the name under which it was imported, gives a class
// a constructor whose keyword arguments are its fields.
func IsPythonRecordDecorator(qualifiedName string) bool {
	module, name, _ := strings.Cut(qualifiedName, ".")
	if module == "attr" || module == "attrs" {
		return slices.Contains([]string{"s", "attrs", "define", "frozen", "mutable", "dataclass"}, name)
	}
	return strings.HasSuffix(qualifiedName, ".dataclass")
}

// IsPythonRecordBase is IsPythonRecordDecorator for a base class, by its last name. It knows those of typing,
// pydantic, msgspec, Django, SQLAlchemy and SQLModel.
func IsPythonRecordBase(name string) bool {
	switch name {
	case "NamedTuple", "TypedDict", "BaseModel", "BaseSettings", "Struct", "Model", "AbstractUser", "AbstractBaseUser",
		"DeclarativeBase", "MappedAsDataclass", "SQLModel":
		return true
	}
	return false
}

// IsPythonRecordMark reports whether a class attribute shows that its class is a model of SQLAlchemy,
// whose base may have been made by a call.
func IsPythonRecordMark(name string) bool { return name == "__tablename__" || name == "__table__" }

// IsPythonRecordCopy reports whether a function copies its first argument, and sets the fields that its keywords name.
func IsPythonRecordCopy(qualifiedName string) bool {
	return slices.Contains([]string{"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"}, qualifiedName)
}

// PythonTupleCopy is the method of a named tuple that does the same.
const PythonTupleCopy = "_replace"

// IsPythonStandIn reports whether an outside class, by its last name, has instances that stand in for
// other objects, and so have their members.
func IsPythonStandIn(name string) bool {
	for _, part := range []string{"Proxy", "Lazy", "Mock", "Namespace", "ModuleType"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// The names to which Django gives a meaning.
const (
	// DjangoLookup separates a field from the rest of a keyword, as in name__startswith.
	DjangoLookup = "__"
)

// IsPythonManager reports whether a class attribute is where the queries of a model start, in Django or in Flask.
func IsPythonManager(name string) bool { return name == "objects" || name == "query" }

// IsAlchemySelect reports whether a function of SQLAlchemy or SQLModel makes a query of the model that it takes first.
func IsAlchemySelect(qualifiedName string) bool {
	library, _, _ := strings.Cut(qualifiedName, ".")
	name := qualifiedName[strings.LastIndexByte(qualifiedName, '.')+1:]
	isStatement := slices.Contains([]string{"select", "update", "delete", "insert"}, name)
	return isStatement && (library == "sqlalchemy" || library == "sqlmodel")
}

// AlchemySessionMethod says what a method of a session gives for the model or the query that it takes first.
func AlchemySessionMethod(receiver, method string) DjangoResult {
	switch {
	case receiver != "db" && !strings.HasSuffix(strings.ToLower(receiver), "session"):
	case slices.Contains([]string{"query", "exec", "execute", "scalars"}, method):
		return DjangoQuery
	case method == "get" || method == "scalar":
		return DjangoRow
	}
	return DjangoOther
}

// A DjangoResult says what a method of a query gives.
type DjangoResult uint8

// The results.
const (
	DjangoOther DjangoResult = iota
	DjangoQuery
	DjangoRow
	// DjangoRowAndFlag is a pair of a row and whether it was created.
	DjangoRowAndFlag
)

// DjangoMethod describes a method of a query, also of SQLAlchemy's. takesFields says that its keywords name fields.
func DjangoMethod(name string) (result DjangoResult, takesFields bool) {
	switch name {
	case "filter", "exclude", "filter_by":
		return DjangoQuery, true
	case "all", "none", "order_by", "reverse", "distinct", "select_related", "prefetch_related", "select_for_update",
		"annotate", "only", "defer", "using", "iterator",
		"where", "join", "outerjoin", "options", "limit", "offset", "scalars", "unique":
		return DjangoQuery, false
	case "get", "aget", "create", "acreate":
		return DjangoRow, true
	case "first", "afirst", "last", "alast", "latest", "alatest", "earliest", "aearliest",
		"one", "one_or_none", "scalar_one", "scalar_one_or_none", "first_or_404", "get_or_404":
		return DjangoRow, false
	case "get_or_create", "aget_or_create", "update_or_create", "aupdate_or_create":
		return DjangoRowAndFlag, true
	case "update", "aupdate", "values":
		return DjangoOther, true
	}
	return DjangoOther, false
}

// IsDjangoGetter reports whether a function takes a model or a query first, and is like the query's method get.
func IsDjangoGetter(qualifiedName string) bool {
	return qualifiedName == "django.shortcuts.get_object_or_404" || qualifiedName == "django.shortcuts.aget_object_or_404"
}

// IsDjangoReference reports whether a field holds a row of the model that is its first argument.
func IsDjangoReference(qualifiedName string) bool {
	return qualifiedName == "django.db.models.ForeignKey" || qualifiedName == "django.db.models.OneToOneField"
}

// DjangoKeySuffix follows the name of a foreign key in that of its column.
const DjangoKeySuffix = "_id"

// DjangoNamesFields reports whether the strings that a method of a query takes are the names of fields.
func DjangoNamesFields(method string) bool {
	switch method {
	case "order_by", "only", "defer", "values", "values_list", "select_related", "prefetch_related",
		"latest", "earliest", "distinct", "dates":
		return true
	}
	return false
}

// IsDjangoExpression reports whether the keywords or the first string of a call name fields of the query around it.
func IsDjangoExpression(callee string) bool {
	return slices.Contains(
		[]string{"Q", "F", "Count", "Sum", "Min", "Max", "Avg", "When", "Lower", "Upper", "Length", "Coalesce"},
		callee,
	)
}

// DjangoSavedFields is the keyword that lists the fields of a row to save.
const DjangoSavedFields = "update_fields"
