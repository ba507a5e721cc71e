// Prints what the TypeScript compiler knows about the tree named by its argument, one tab-separated row per fact:
//   decl      FILE  KEY    a top-level declaration, or a member of a top-level class or interface
//   import    FILE  FILE   an import, re-export or import() that resolves inside the tree
//   name      FILE  KEY    FILE uses a top-level declaration of another file
//   call      FILE  KEY    FILE calls a method declared in another file
//   override  FILE  KEY    a member in FILE overrides or implements one of another file
//   mention   FILE  KEY    any other true cross-file reference: allowed in a graph, not required
//   open      FILE  -      FILE loads code that the compiler does not follow, so extra edges from it are not judged
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { load } from "./program";

const root = fs.realpathSync(process.argv[2]);
const rel = (file: string): string => path.relative(root, file).split(path.sep).join("/");
const rows = new Set<string>();
const emit = (...cells: string[]): void => void rows.add(cells.join("\t"));

const { program, sources, imports, open } = load(root);
const checker = program.getTypeChecker();

interface Target {
  key: string;
  file: string;
  member: boolean;
}
type Container = ts.ClassDeclaration | ts.InterfaceDeclaration;

const keys = new Map<ts.Node, Target>();
const isContainer = (node: ts.Node): node is Container => ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node);

function declare(node: ts.Node, name: string): void {
  const file = rel(node.getSourceFile().fileName);
  const key = `symbol:${file}#${name}`;
  keys.set(node, { key, file, member: name.includes(".") });
  emit("decl", file, key);
}

function declareBinding(node: ts.VariableDeclaration | ts.BindingElement): void {
  if (ts.isIdentifier(node.name)) declare(node, node.name.text);
  else [...node.name.elements].filter(ts.isBindingElement).forEach(declareBinding);
}

function namedMembers(owner: Container): [ts.NamedDeclaration, string][] {
  return [...owner.members]
    .flatMap((m): ts.NamedDeclaration[] => (ts.isConstructorDeclaration(m) ? m.parameters.filter((p) => ts.isParameterPropertyDeclaration(p, m)) : [m]))
    .flatMap((m): [ts.NamedDeclaration, string][] => (m.name && ts.isMemberName(m.name) ? [[m, m.name.text]] : []));
}

function declareTopLevel(node: ts.Statement): void {
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.forEach(declareBinding);
  const plain = ts.isFunctionDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);
  const namespace = ts.isModuleDeclaration(node) && ts.isIdentifier(node.name) && !(node.flags & ts.NodeFlags.GlobalAugmentation);
  if (!isContainer(node) && !plain && !namespace) return;
  const name = node.name?.text ?? "default";
  declare(node, name);
  if (isContainer(node)) namedMembers(node).forEach(([member, memberName]) => declare(member, `${name}.${memberName}`));
}

function emitTargets(symbol: ts.Symbol | undefined, file: string, tier: (declaration: ts.Node, target: Target) => string): void {
  const resolved = symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  for (const declaration of resolved?.declarations ?? []) {
    const target = keys.get(declaration);
    if (target && target.file !== file) emit(tier(declaration, target), file, target.key);
  }
}

function overrides(owner: Container, file: string): void {
  for (const base of owner.heritageClauses?.flatMap((clause) => clause.types) ?? []) {
    for (const [member, name] of namedMembers(owner)) {
      const isStatic = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static;
      const type = checker.getTypeAtLocation(isStatic ? base.expression : base);
      emitTargets(type.getProperty(name), file, () => (keys.has(owner) ? "override" : "mention"));
    }
  }
}

function symbolsAt(id: ts.Identifier): (ts.Symbol | undefined)[] {
  const parent = id.parent;
  if (ts.isShorthandPropertyAssignment(parent)) return [checker.getShorthandAssignmentValueSymbol(parent)];
  const symbols = [checker.getSymbolAtLocation(id)];
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && !parent.propertyName) {
    symbols.push(checker.getTypeAtLocation(parent.parent).getProperty(id.text));
  }
  return symbols;
}

function tierOf(id: ts.Identifier, declaration: ts.Node, target: Target): string {
  if (!ts.isExternalModule(declaration.getSourceFile())) return "mention";
  if (!target.member) return "name";
  const access = id.parent;
  const called = ts.isPropertyAccessExpression(access) && ts.isCallExpression(access.parent) && access.parent.expression === access;
  return called && (ts.isMethodDeclaration(declaration) || ts.isMethodSignature(declaration)) ? "call" : "mention";
}

function references(node: ts.Node, file: string, inClause: boolean): void {
  if (ts.isCallExpression(node) && node.expression.getText() === "require") emit("open", file, "-");
  if (isContainer(node)) overrides(node, file);
  if (ts.isIdentifier(node)) {
    for (const symbol of symbolsAt(node)) emitTargets(symbol, file, (declaration, target) => (inClause ? "mention" : tierOf(node, declaration, target)));
  }
  const clause = inClause || ts.isImportDeclaration(node) || ts.isExportDeclaration(node);
  ts.forEachChild(node, (child) => references(child, file, clause));
}

const files = program.getSourceFiles().filter((f) => sources.has(f.fileName));
for (const [from, to] of imports) emit("import", rel(from), rel(to));
for (const file of open) emit("open", rel(file), "-");
for (const file of files) file.statements.forEach(declareTopLevel);
for (const file of files) references(file, rel(file.fileName), false);
process.stdout.write([...rows].sort().join("\n") + "\n");
