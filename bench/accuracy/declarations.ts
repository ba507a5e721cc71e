// Lists the declarations of a file that are entities: those at the top level, and their members.
import ts from "typescript";

/** A declaration, with what follows the "#" of its key. */
export type Declared = [ts.NamedDeclaration, string];

function ofBinding(node: ts.VariableDeclaration | ts.BindingElement): Declared[] {
  if (ts.isIdentifier(node.name)) return [[node, node.name.text]];
  return [...node.name.elements].filter(ts.isBindingElement).flatMap(ofBinding);
}

function isImport(node: ts.VariableDeclaration): boolean {
  return node.initializer?.getText().startsWith("require(") ?? false;
}

function withParameterProperties(member: ts.NamedDeclaration): ts.NamedDeclaration[] {
  if (!ts.isConstructorDeclaration(member)) return [member];
  return member.parameters.filter((parameter) => ts.isParameterPropertyDeclaration(parameter, member));
}

/** The members of an object type, also inside unions, intersections and wrappers such as Readonly. */
function literalMembers(type: ts.TypeNode): readonly ts.NamedDeclaration[] {
  if (ts.isTypeLiteralNode(type)) return type.members;
  if (ts.isParenthesizedTypeNode(type)) return literalMembers(type.type);
  if (ts.isUnionTypeNode(type) || ts.isIntersectionTypeNode(type)) return type.types.flatMap(literalMembers);
  const isWrapper = ts.isTypeReferenceNode(type) && /^(Readonly|Partial|Required)$/.test(type.typeName.getText());
  return isWrapper ? (type.typeArguments ?? []).flatMap(literalMembers) : [];
}

function withMembers(node: ts.DeclarationStatement, members: readonly ts.NamedDeclaration[]): Declared[] {
  const owner = node.name?.text ?? "default";
  const named = members
    .flatMap(withParameterProperties)
    .flatMap((member): Declared[] => (member.name && ts.isMemberName(member.name) ? [[member, `${owner}.${member.name.text}`]] : []));
  return [[node, owner], ...named];
}

export function declaredBy(node: ts.Statement): Declared[] {
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.filter((d) => !isImport(d)).flatMap(ofBinding);
  if (ts.isFunctionDeclaration(node)) return withMembers(node, []);
  if (ts.isTypeAliasDeclaration(node)) return withMembers(node, literalMembers(node.type));
  const hasMembers = ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) || ts.isEnumDeclaration(node);
  return hasMembers ? withMembers(node, node.members) : [];
}
