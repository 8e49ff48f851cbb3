// An extension that uses Prob's as a person would, and writes what it saw to ~/seen.json.
const { renameSync, writeFileSync } = require("fs");
const vscode = require("vscode");

const home = process.env.HOME;
const run = vscode.commands.executeCommand;

async function until(what, condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 600) throw new Error(`no ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

async function useServer(seen) {
  vscode.workspace.registerTextDocumentContentProvider("old", { provideTextDocumentContent: () => 'import "a.prob"' });
  const old = await vscode.workspace.openTextDocument(vscode.Uri.parse("old:/model.prob"));
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(`${home}/faulty.prob`));
  const { document } = editor;
  const at = (name, line, column, ...more) =>
    run(`vscode.execute${name}Provider`, document.uri, new vscode.Position(line, column), ...more);
  const faults = () => vscode.languages.getDiagnostics(document.uri);
  seen.language = document.languageId;
  await until("diagnostic", () => faults().length);
  seen.faults = faults().map(({ range, severity }) => [document.getText(range), vscode.DiagnosticSeverity[severity]]);
  await editor.edit((edit) => edit.replace(faults()[0].range, "  1"));
  await until("end to the diagnostic", () => !faults().length);
  seen.hover = (await at("Hover", 0, 14))[0].contents[0].value;
  seen.completions = (await at("CompletionItem", 1, 20)).items.map((item) => [item.label, vscode.CompletionItemKind[item.kind]]);
  const help = await at("SignatureHelp", 0, 22);
  seen.signature = [help.signatures[0].label, help.activeParameter];
  seen.parameter = help.signatures[0].parameters[1].documentation?.value;
  seen.refusal = await run("vscode.prepareRename", document.uri, new vscode.Position(0, 14)).then(String, (error) => error.message);
  seen.definition = (await at("Definition", 1, 20)).map(({ range }) => [range.start.line, range.start.character]);
  seen.references = (await at("Reference", 0, 8)).map(({ range }) => range.start.line);
  seen.symbols = (await run("vscode.executeDocumentSymbolProvider", document.uri)).map((symbol) => symbol.name);
  await vscode.workspace.applyEdit(await at("DocumentRename", 0, 8, "centre"));
  const formatting = new vscode.WorkspaceEdit();
  formatting.set(document.uri, await run("vscode.executeFormatDocumentProvider", document.uri, { tabSize: 2, insertSpaces: true }));
  await vscode.workspace.applyEdit(formatting);
  seen.edited = document.getText();
  seen.old = [old.languageId, vscode.languages.getDiagnostics(old.uri).length];
  const names = Array.from({ length: 600 }, (_, index) => `let x${index} = 1\n`).join("");
  await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), names));
  seen.asksAgain = (await at("CompletionItem", 601, 20)).isIncomplete;
}

async function textAfter(...commands) {
  const document = await vscode.workspace.openTextDocument({ language: "prob" });
  await vscode.window.showTextDocument(document);
  for (const command of commands) {
    const version = document.version;
    await run(...command);
    await until(`change from ${JSON.stringify(command)}`, () => document.version > version);
  }
  const text = document.getText();
  await run("workbench.action.revertAndCloseActiveEditor");
  return text;
}

async function useEditor(seen) {
  seen.snippets = {};
  for (const name of Object.keys(require(`${home}/editors/vscode/snippets.json`)))
    seen.snippets[name] = await textAfter(["editor.action.insertSnippet", { langId: "prob", name }]);
  const typing = (text) => [...text].map((letter) => ["type", { text: letter }]);
  seen.typed = await textAfter(...typing("if a {\nb"), ["editor.action.commentLine"]);
}

exports.activate = async () => {
  const seen = {};
  try {
    await useEditor(seen);
    await useServer(seen);
  } catch (error) {
    seen.error = error.stack;
  }
  writeFileSync(`${home}/seen.part`, JSON.stringify(seen));
  renameSync(`${home}/seen.part`, `${home}/seen.json`);
};
