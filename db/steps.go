package db

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// This file is the one definition of what reaches what. Every walk is a list of the steps below, and
// walk.go makes a recursive CTE of it. docs/sql.md has the same walks for the sqlite3 shell.

// Mode says how a walk came to an entity, which decides where it may go on. An entity is visited once in each mode.
type Mode uint8

// The modes.
const (
	// Start is an entity that the question is about.
	Start Mode = iota
	// Plain is the usual way to arrive. From there a change reaches every user.
	Plain
	// ThroughBase is a base member that was reached from an override.
	// Its callers may run that override; its other overrides do not.
	ThroughBase
	// AtLoad is a module whose top-level code uses something changed. Its exports have relations of their own.
	AtLoad
	// PassedOn is a barrel. Those who use the changed thing through it have relations of their own.
	PassedOn
	// Loading is a module that may behave differently when it loads, and so may every module that loads it.
	Loading
	// AsNamespace is a module with a changed export, for those who hold the module as a whole.
	AsNamespace
	modeCount
)

// step is one way to go on from the entity at.id, which was reached in at.mode. Its parts are SQL.
type step struct {
	tables, where string
	// index, if set, is the one by which a walk finds the row of the first table.
	index    string
	from, to string
	// mode is the one in which to is reached.
	mode string
	// relation is the id of the relation that is followed, if there is one.
	relation string
	// line is that of a use which is no relation, and via what stands for its kind.
	line string
	via  kb.Via
}

// Steps says where a walk may go.
type Steps struct {
	steps []step
	sql   walkSQL
}

func newSteps(steps ...step) *Steps {
	s := &Steps{steps: steps}
	s.sql = s.compile()
	return s
}

// sqlNames lets the steps name modes, flags, traits and types, which are stored as numbers.
var sqlNames = func() *strings.Replacer {
	var pairs []string
	for name, number := range map[string]int{
		"Start": int(Start), "Plain": int(Plain), "ThroughBase": int(ThroughBase), "AtLoad": int(AtLoad),
		"PassedOn": int(PassedOn), "Loading": int(Loading), "AsNamespace": int(AsNamespace),

		"carries": int(carriesChange), "fromModule": int(fromModule), "toModule": int(toModule),
		"typeOnly": int(TypeOnly), "dynamic": int(Dynamic), "sideEffect": int(SideEffect),

		"exported": int(kb.Exported), "erased": int(kb.Erased), "constructs": int(kb.Constructs), "runsAtLoad": int(kb.RunsAtLoad),
		"member": int(kb.IsMember), "inTest": int(kb.InTest), "holdsData": int(kb.HoldsData),
	} {
		pairs = append(pairs, "{"+name+"}", strconv.Itoa(number))
	}
	for i, name := range kb.EntityTypes {
		pairs = append(pairs, "{"+string(name)+"}", strconv.Itoa(i+1))
	}
	for i, name := range kb.RelationTypes {
		pairs = append(pairs, "{"+string(name)+"}", strconv.Itoa(i+1))
	}
	return strings.NewReplacer(pairs...)
}()

// toUser goes against a relation, from what is used to its user.
func toUser(where, mode string) step {
	return step{
		tables:   "relation r",
		from:     "r.dst_entity_id",
		to:       "r.src_entity_id",
		relation: "r.id",
		where:    where,
		mode:     mode,
	}
}

// toUsed goes along a relation.
func toUsed(where, mode string) step {
	return step{
		tables:   "relation r",
		from:     "r.src_entity_id",
		to:       "r.dst_entity_id",
		relation: "r.id",
		where:    where,
		mode:     mode,
	}
}

// toOwner goes from an entity e to what contains it.
func toOwner(where, mode string) step {
	return step{
		tables: "entity e",
		from:   "e.id",
		to:     "e.parent_id",
		where:  "e.parent_id NOT NULL AND " + where,
		mode:   mode,
	}
}

// A call of a base member may run any of its overrides.
func toBase(where string) step     { return toUsed(`r.via = 'overrides' AND `+where, `{ThroughBase}`) }
func toOverride(where string) step { return toUser(`r.via = 'overrides' AND `+where, `{Plain}`) }

// ViaUnresolved marks the step from a tombstone to a reference that used to lead to it.
const ViaUnresolved kb.Via = "unresolved"

// toGhost goes from a tombstone to those who still refer to it. A module does so while it loads.
func toGhost(ofModule string) step {
	return step{
		tables: "unresolved u, entity deleted, entity user",
		from:   "u.ghost_id",
		to:     "u.entity_id",
		where:  `u.ghost_id NOT NULL AND deleted.id = u.ghost_id AND deleted.is_deleted AND user.id = u.entity_id AND u.file_id = user.file_id`,
		mode:   `iif(user.entity_type_id = {module}, ` + ofModule + `, {Plain})`,
		line:   "u.lines ->> 0",
		via:    ViaUnresolved,
	}
}

// A package is to its entry point what a barrel is to a file.
const modeOfAffected = `CASE
	WHEN r.via = 'reexport' OR (r.flags & {toModule} AND r.via = 'manifest') THEN {PassedOn}
	WHEN r.flags & {fromModule} AND r.via NOT IN ('import', 'tag') THEN {AtLoad}
	ELSE {Plain} END`

// Affected follows a change to all that it may break, types included.
var Affected = newSteps(
	toGhost(`{AtLoad}`),
	toUser(`at.mode <> {PassedOn} AND r.flags & {carries}
		AND (at.mode <> {ThroughBase} OR r.via <> 'overrides') AND (at.mode <> {AtLoad} OR r.flags & {sideEffect})
		AND (r.via <> 'load' OR at.mode IN ({Start}, {AtLoad}))`, modeOfAffected),
	toBase(`at.mode <> {PassedOn}`),
	step{ // from a constructor to those who construct or extend its class
		tables:   "entity e, relation r",
		index:    "entity_constructor",
		from:     "e.id",
		to:       "r.src_entity_id",
		relation: "r.id",
		mode:     modeOfAffected,
		where: `at.mode <> {PassedOn} AND e.traits & {constructs} AND e.hints & {member}
			AND r.dst_entity_id = e.parent_id AND r.via IN ('new', 'extends')`,
	},
)

// WithinServer follows a change to the code that calls it, but not over a request, an import or a type.
var WithinServer = newSteps(
	toUser(`r.flags & {carries} AND r.via NOT IN ('request', 'references') AND NOT `+isImport+` AND NOT `+isTypeUse+`
		AND (at.mode <> {ThroughBase} OR r.via <> 'overrides')`, `{Plain}`),
	toBase(`true`),
)

const (
	changed = `at.mode IN ({Start}, {Plain})`
	// isType holds for an entity e that exists only for the type checker, or is a member of one that does.
	isType    = `(iif(e.hints & {member}, (SELECT traits FROM entity WHERE id = e.parent_id), e.traits) & {erased})`
	isTypeUse = `(r.flags & {typeOnly} OR r.via IN ('type', 'implements'))`
	// A type that changed concerns those who name it. One that merely leads to a changed value does not.
	changedType = `(` + changed + ` AND (SELECT ` + isType + ` FROM entity e WHERE e.id = r.dst_entity_id))`
	// The hooks and helpers of a suite serve its own tests alone, whatever they override and whatever has their name.
	ofSuite     = `(e.hints & {inTest} AND (SELECT entity_type_id FROM entity WHERE id = e.parent_id) = {test})`
	tagOfModule = `(r.flags & {fromModule} AND r.via = 'tag')`
	isImport    = `r.via IN ('import', 'reexport', 'load')`
)

// runningSteps follow a change to the code that runs it. Unlike Affected they pass over what is erased
// at run time, and they follow the loading of modules. moduleSteps says when to go on from a module, and
// importers when the importers of a changed module count as changed.
func runningSteps(moduleSteps, importers string) []step {
	return []step{
		toGhost(`{Loading}`),
		toUser(
			`r.flags & ({carries} | {toModule}) = {carries} AND r.via NOT IN ('reexport', 'manifest') AND NOT `+tagOfModule+`
			AND (at.mode <> {ThroughBase} OR r.via <> 'overrides') AND (NOT `+isTypeUse+` OR `+changedType+`)`,
			`iif(r.flags & {fromModule} AND NOT `+changedType+`, {Loading}, {Plain})`,
		),
		{ // a tag on a module is about all that its file declares
			tables:   "relation r, entity module, entity inside",
			from:     "r.dst_entity_id",
			to:       "inside.id",
			relation: "r.id",
			mode:     `{Plain}`,
			where: tagOfModule + ` AND r.flags & ({carries} | {toModule}) = {carries} AND module.id = r.src_entity_id
				AND inside.file_id = module.file_id AND module.entity_type_id = {module} AND NOT inside.is_deleted`,
		},
		toBase(`NOT (SELECT ` + ofSuite + ` FROM entity e WHERE e.id = r.src_entity_id)`),
		toOwner(changed+` AND e.traits & {constructs} AND e.hints & {member} AND NOT `+isType, `{Plain}`),
		// A module that is used as a value may have any of its exports used.
		toUser(moduleSteps+` AND (SELECT entity_type_id FROM entity WHERE id = at.id) = {module}
			AND r.flags & {carries} AND r.via <> 'manifest' AND NOT `+isTypeUse+` AND CASE
				WHEN r.via = 'load' THEN at.mode IN ({Start}, {Loading})
				WHEN NOT `+isImport+` THEN true
				WHEN at.mode = {AsNamespace} THEN r.via = 'reexport' OR r.flags & {dynamic}
				ELSE at.mode = {Loading} OR r.flags & ({sideEffect} | {dynamic}) OR (r.via = 'import' AND `+importers+`) END`,
			`CASE
				WHEN NOT `+isImport+` THEN iif(r.flags & {fromModule}, {Loading}, {Plain})
				WHEN at.mode = {AsNamespace} AND r.via = 'reexport' THEN {AsNamespace}
				WHEN at.mode = {Loading} OR r.flags & ({sideEffect} | {dynamic}) THEN {Loading}
				ELSE {Plain} END`),
	}
}

const topLevelValue = `e.entity_type_id = {symbol} AND NOT e.hints & {member} AND NOT e.traits & {erased}
	AND (SELECT entity_type_id FROM entity WHERE id = e.parent_id) = {module}`

// uncertainSteps may or may not happen.
var uncertainSteps = []step{
	// Whoever holds an object may call any of its members: through a type that the class never
	// names, or from outside the workspace. That does not go for the data that tests keep for themselves.
	toOwner(
		changed+` AND e.hints & {member} AND NOT (e.hints & {inTest} AND e.traits & {holdsData}) AND NOT `+isType,
		`{Plain}`,
	),
	{ // to the uses of a member's name on receivers of unknown type
		tables: "entity e, unresolved u, entity user", from: "e.id", to: "user.id", line: "u.lines ->> 0",
		where: `e.hints & {member} AND u.possible AND u.name = e.name AND e.name = u.name COLLATE NOCASE
			AND user.id = u.entity_id AND u.file_id = user.file_id AND +user.workspace_id = +e.workspace_id AND NOT e.is_deleted
			AND (u.file_id = e.file_id OR NOT ` + ofSuite + `)`,
		mode: `iif(user.entity_type_id = {module}, {Loading}, {Plain})`,
	},
	{ // to the uses of a column's name where the table cannot be told
		tables: "entity e, unresolved u, entity user", from: "e.id", to: "user.id", line: "u.lines ->> 0", mode: `{Plain}`,
		where: `e.entity_type_id = {column} AND u.possible AND u.name = e.name AND e.name = u.name COLLATE NOCASE
			AND u.other_reason = '` + kb.UnknownTable + `' AND user.id = u.entity_id AND u.file_id = user.file_id
			AND +user.workspace_id = +e.workspace_id`,
	},
	// Whoever runs a group of commands or an application may run what is registered with it.
	toUsed(changed+` AND r.via = 'register'`, `{Plain}`),
	toOwner(`e.traits & {exported} AND NOT e.is_deleted AND `+topLevelValue, `{AsNamespace}`),
	toOwner(`e.traits & {runsAtLoad} AND NOT e.is_deleted AND `+topLevelValue, `{Loading}`),
}

// The walks from a change to the code, and so the tests, that run it.
var (
	// SurelyRun takes the steps that do happen.
	SurelyRun = newSteps(runningSteps(`true`, `at.mode = {Start}`)...)
	// PossiblyRun also takes those that may.
	PossiblyRun = newSteps(slices.Concat(runningSteps(`true`, `true`), uncertainSteps)...)
	// SurelyCalled stops at modules, since loading one does not run what it declares.
	SurelyCalled = newSteps(runningSteps(`at.mode = {Start}`, `true`)...)
)

// The walks the other way, from an entity to what it rests on.
var (
	// DependsOn takes every relation, and goes from a called member to its overrides.
	DependsOn = newSteps(
		toUsed(`r.relation_type_id <> {renamed_to}`, `iif(r.via = 'overrides', {ThroughBase}, {Plain})`),
		toOverride(changed))
	// Uses takes the uses of declarations, and no imports.
	Uses = newSteps(toUsed(`r.relation_type_id IN ({depends_on}, {tests}, {triggers}) AND NOT `+isImport, `{Plain}`))
	// exercised goes from what tests use to all that they may run. Using a member counts for its class.
	exercised = newSteps(
		toUsed(`r.relation_type_id = {depends_on} AND NOT `+isImport, `{Plain}`),
		toOverride(`true`),
		toOwner(`(SELECT entity_type_id FROM entity WHERE id = e.parent_id) = {symbol}`, `{Plain}`))
)

// Filter chooses relations, for a list of neighbours and for a walk alike.
type Filter struct {
	where              string
	incoming, outgoing *Steps
}

func newFilter(where string) Filter {
	where = sqlNames.Replace(`r.relation_type_id <> {renamed_to} AND ` + where)
	return Filter{where: where, incoming: newSteps(toUser(where, `{Plain}`)), outgoing: newSteps(toUsed(where, `{Plain}`))}
}

// Steps returns the walk against the chosen relations, or along them.
func (f Filter) Steps(incoming bool) *Steps {
	if incoming {
		return f.incoming
	}
	return f.outgoing
}

const importsFile = `(r.via IN ('import', 'reexport') AND (SELECT entity_type_id FROM entity WHERE id = r.dst_entity_id) IN ({module}, {package}))`

// The filters of the levels of a dependency graph.
var (
	AnyRelation    = newFilter(`true`)
	BetweenSymbols = newFilter(`r.flags & {carries} AND r.via <> 'load' AND NOT ` + importsFile)
	BetweenModules = newFilter(importsFile)
)

// OfType chooses the relations of one type.
func OfType(kind kb.RelationType) Filter {
	return newFilter(fmt.Sprintf(`r.relation_type_id = %d`, idOf(kb.RelationTypes, kind)))
}
