import type * as ast from "oxc-parser";
import { lowerExpression } from "./lower-expression.js";
import type { Module } from "./module.js";

const OTHER_CODE_KEPT = 5;

export function lowerModule(program: ast.Program): Module {
  const module: Module = {
    imports: new Map(),
    constants: new Map(),
    exports: new Map(),
    starExports: [],
    otherCode: [],
  };
  for (const statement of program.body) {
    if (!lowerStatement(statement, module) && module.otherCode.length < OTHER_CODE_KEPT) {
      module.otherCode.push({ start: statement.start, end: statement.end });
    }
  }
  return module;
}

/** False for code that does something when it runs. */
function lowerStatement(node: ast.Directive | ast.Statement, module: Module): boolean {
  if ("declare" in node && node.declare) return true;
  // An attribute such as `type: "text"` changes what the names stand for, so they are not followed.
  if ("attributes" in node && node.attributes?.length) return "importKind" in node && node.importKind === "type";
  switch (node.type) {
    case "TSTypeAliasDeclaration":
    case "TSInterfaceDeclaration":
    case "EmptyStatement":
      return true;
    case "ExpressionStatement":
      return typeof node.directive === "string";
    case "ImportDeclaration":
      lowerImport(node, module);
      return true;
    case "VariableDeclaration":
      return lowerConstants(node, module);
    case "ExportNamedDeclaration":
      return node.exportKind === "type" || lowerExport(node, module);
    case "ExportAllDeclaration": {
      const star = { from: node.source.value, name: "*", start: node.source.start, end: node.source.end };
      if (node.exportKind === "type") return true;
      if (node.exported) module.exports.set(nameOf(node.exported), star);
      else module.starExports.push(star);
      return true;
    }
    case "ExportDefaultDeclaration":
      if (node.declaration.type === "TSInterfaceDeclaration") return true;
      module.constants.set("default", { value: lowerExpression(node.declaration as ast.Expression), end: node.end });
      module.exports.set("default", "default");
      return true;
    default:
      return false;
  }
}

function lowerImport({ importKind, specifiers, source }: ast.ImportDeclaration, module: Module): void {
  for (const specifier of importKind === "type" ? [] : specifiers) {
    if (specifier.type === "ImportSpecifier" && specifier.importKind === "type") continue;
    const whole = specifier.type === "ImportDefaultSpecifier" ? "default" : "*";
    const name = specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : whole;
    const edge = { from: source.value, name, start: source.start, end: source.end };
    module.imports.set(specifier.local.name, { ...edge, specifier: { start: specifier.start, end: specifier.end } });
  }
}

function lowerConstants({ kind, declarations }: ast.VariableDeclaration, module: Module): boolean {
  let plain = true;
  for (const { id, init, end } of declarations) {
    if (kind === "const" && id.type === "Identifier" && init)
      module.constants.set(id.name, { value: lowerExpression(init), end });
    else plain = false;
  }
  return plain;
}

function lowerExport({ declaration, specifiers, source }: ast.ExportNamedDeclaration, module: Module): boolean {
  for (const { local, exported, exportKind } of specifiers) {
    if (exportKind === "type") continue;
    const name = nameOf(local);
    module.exports.set(
      nameOf(exported),
      source ? { from: source.value, name, start: source.start, end: source.end } : name,
    );
  }
  if (!declaration) return true;
  // Exports that are not constants count too, since they hide the same name in an `export *`.
  const patterns =
    declaration.type === "VariableDeclaration" ? declaration.declarations.map(({ id }) => id) : [declaration.id];
  for (const name of patterns.flatMap(boundNames)) module.exports.set(name, name);
  return lowerStatement(declaration, module);
}

function boundNames(node: ast.Node | null): string[] {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "ObjectPattern":
      return node.properties.flatMap(boundNames);
    case "ArrayPattern":
      return node.elements.flatMap(boundNames);
    case "Property":
      return boundNames(node.value);
    case "RestElement":
      return boundNames(node.argument);
    case "AssignmentPattern":
      return boundNames(node.left);
    default:
      return [];
  }
}

function nameOf(node: ast.ModuleExportName): string {
  return node.type === "Literal" ? node.value : node.name;
}
