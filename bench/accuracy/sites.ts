// Prints every line on which the TypeScript compiler sees a declaration of a tree named, in rows of FORM, KEY, FILE and LINE.
//   decl     the declaration itself              import   it is named in an import or export clause
//   name     a top-level declaration is used     member   a member is used, also as in T["x"]
//   key      a member is set in a literal or JSX binding  a member is destructured
//   open     the compiler cannot tell what this name means, so the line is not judged; KEY is the name
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { declaredBy } from "./declarations";
import { load } from "./program";

// The language service uses these, which the package exports without types.
interface Internals {
  getPropertySymbolsFromContextualType(node: ts.Node, checker: ts.TypeChecker, type: ts.Type, unionOk: boolean): ts.Symbol[];
  isExternalOrCommonJsModule(file: ts.SourceFile): boolean;
}
const internals = ts as unknown as Internals;

type Name = ts.MemberName | ts.StringLiteralLike;
type Meaning = [form: string, symbol: ts.Symbol | undefined];

const root = fs.realpathSync(process.argv[2]);
const { program, sources } = load(root);
const checker = program.getTypeChecker();
const keys = new Map<ts.Node, string>();
const rows = new Set<string>();

function pathOf(node: ts.Node): string {
  return path.relative(root, node.getSourceFile().fileName).split(path.sep).join("/");
}

function emit(form: string, key: string, node: ts.Node): void {
  const { line } = node.getSourceFile().getLineAndCharacterOfPosition(node.getStart());
  rows.add([form, key, pathOf(node), line + 1].join("\t"));
}

function keysSetBy(element: ts.Node, literal: ts.Expression): Meaning[] {
  const type = checker.getContextualType(literal);
  return type ? internals.getPropertySymbolsFromContextualType(element, checker, type, true).map((symbol) => ["key", symbol]) : [];
}

function destructured(name: Name, pattern: ts.ObjectBindingPattern): Meaning[] {
  const type = checker.getTypeAtLocation(pattern);
  return (type.isUnion() ? type.types : [type]).map((one) => ["binding", checker.getApparentType(one).getProperty(name.text)]);
}

function meanings(name: Name): Meaning[] {
  const parent = name.parent;
  if (ts.isJsxAttribute(parent)) return keysSetBy(parent, parent.parent);
  if (ts.isObjectLiteralElement(parent) && ts.isObjectLiteralExpression(parent.parent) && parent.name === name) {
    const value = ts.isShorthandPropertyAssignment(parent) ? checker.getShorthandAssignmentValueSymbol(parent) : undefined;
    return [["name", value], ...keysSetBy(parent, parent.parent)];
  }
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && (parent.propertyName ?? parent.name) === name) {
    return parent.dotDotDotToken ? [] : destructured(name, parent.parent);
  }
  const inClause = ts.findAncestor(name, (node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node));
  return [[inClause ? "import" : ts.isIdentifier(name) && !ts.isPropertyAccessExpression(parent) ? "name" : "member", checker.getSymbolAtLocation(name)]];
}

function isName(node: ts.Node): node is Name {
  if (!ts.isStringLiteralLike(node)) return ts.isMemberName(node);
  const parent = node.parent;
  return ts.isElementAccessExpression(parent) || (ts.isLiteralTypeNode(parent) && ts.isIndexedAccessTypeNode(parent.parent));
}

/** One program holds every project of the tree, so a script may lend its globals to a file that would not see them. */
function isGlobalOfAnotherFile(declaration: ts.Node, name: Name): boolean {
  const file = declaration.getSourceFile();
  return file !== name.getSourceFile() && !internals.isExternalOrCommonJsModule(file);
}

function judge(name: Name): void {
  const meant = meanings(name).filter(([, symbol]) => symbol) as [string, ts.Symbol][];
  if (!meant.length) emit("open", name.text, name);
  for (const [form, symbol] of meant) {
    const { declarations } = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    if (!declarations) emit("open", name.text, name);
    const declares = keys.has(name.parent) && (name.parent as ts.NamedDeclaration).name === name;
    if (!declarations || (declares && declarations.includes(name.parent as ts.Declaration))) continue;
    for (const declaration of declarations.filter((d) => keys.has(d))) {
      if (isGlobalOfAnotherFile(declaration, name)) emit("open", name.text, name);
      else emit(form, keys.get(declaration)!, name);
    }
  }
}

function visit(node: ts.Node): void {
  const isJavaScript = /\.[cm]?jsx?$/.test(node.getSourceFile().fileName);
  if (isJavaScript) (node as { jsDoc?: ts.JSDoc[] }).jsDoc?.forEach(visit);
  if (isName(node)) judge(node);
  else ts.forEachChild(node, visit);
}

const files = program.getSourceFiles().filter((file) => sources.has(file.fileName));
for (const [node, fragment] of files.flatMap((file) => file.statements.flatMap(declaredBy))) {
  const key = `symbol:${pathOf(node)}#${fragment}`;
  keys.set(node, key);
  emit("decl", key, node.name ?? node);
}
files.forEach(visit);
process.stdout.write([...rows].sort().join("\n") + "\n");
