// Connects VS Code to `prob lsp`. It needs no packages, so the folder installs as it is.
const vscode = require("vscode");
const { Connection } = require("./connection");

const LANGUAGE = "prob";
// Not an old version in a comparison, say, whose imports cannot be found.
const SERVED = ["file", "untitled"].map((scheme) => ({ language: LANGUAGE, scheme }));
const CAPABILITIES = {
  textDocument: {
    hover: { contentFormat: ["markdown"] },
    completion: { completionItem: { documentationFormat: ["markdown"] } },
    signatureHelp: {
      signatureInformation: { documentationFormat: ["markdown"], parameterInformation: { labelOffsetSupport: true } },
    },
    publishDiagnostics: { relatedInformation: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
};

let server;

// From the protocol's values to VS Code's, whose kinds and severities count from 0 instead of 1.

const toRange = ({ start, end }) => new vscode.Range(start.line, start.character, end.line, end.character);
const toLocation = ({ uri, range }) => new vscode.Location(vscode.Uri.parse(uri), toRange(range));
const toEdits = (edits) => edits.map(({ range, newText }) => new vscode.TextEdit(toRange(range), newText));
const toProse = (prose) => (prose?.kind === "markdown" ? new vscode.MarkdownString(prose.value) : (prose?.value ?? prose));

function toDiagnostic({ range, message, severity, source, relatedInformation = [] }) {
  return Object.assign(new vscode.Diagnostic(toRange(range), message, severity - 1), {
    source,
    relatedInformation: relatedInformation.map(
      (note) => new vscode.DiagnosticRelatedInformation(toLocation(note.location), note.message),
    ),
  });
}

function toCompletion({ label, kind, detail, documentation, insertText, sortText }) {
  const item = new vscode.CompletionItem(label, kind - 1);
  return Object.assign(item, { detail, insertText, sortText, documentation: toProse(documentation) });
}

function toSignatureHelp({ signatures, activeSignature = 0, activeParameter = 0 }) {
  const toSignature = ({ label, documentation, parameters = [] }) =>
    Object.assign(new vscode.SignatureInformation(label, toProse(documentation)), {
      parameters: parameters.map((each) => new vscode.ParameterInformation(each.label, toProse(each.documentation))),
    });
  return { signatures: signatures.map(toSignature), activeSignature, activeParameter };
}

function toSymbol({ name, detail = "", kind, range, selectionRange, children = [] }) {
  const symbol = new vscode.DocumentSymbol(name, detail, kind - 1, toRange(range), toRange(selectionRange));
  return Object.assign(symbol, { children: children.map(toSymbol) });
}

function toWorkspaceEdit({ changes }) {
  const edit = new vscode.WorkspaceEdit();
  for (const [uri, edits] of Object.entries(changes)) edit.set(vscode.Uri.parse(uri), toEdits(edits));
  return edit;
}

const identify = (document) => ({ uri: document.uri.toString() });

async function ask(method, convert, document, place, more) {
  const position = place && { line: place.line, character: place.character };
  const result = await server.request(`textDocument/${method}`, { textDocument: identify(document), position, ...more });
  return result && convert(result);
}

function registerProviders({ completionProvider, signatureHelpProvider }) {
  const { languages } = vscode;
  const toLocations = (found) => [found].flat().map(toLocation);
  const toHover = ({ contents, range }) => new vscode.Hover(toProse(contents), range && toRange(range));
  const toCompletions = ({ items, isIncomplete }) => new vscode.CompletionList(items.map(toCompletion), isIncomplete);
  return [
    languages.registerHoverProvider(SERVED, {
      provideHover: (document, place) => ask("hover", toHover, document, place),
    }),
    languages.registerCompletionItemProvider(
      SERVED,
      { provideCompletionItems: (document, place) => ask("completion", toCompletions, document, place) },
      ...(completionProvider.triggerCharacters ?? []),
    ),
    languages.registerSignatureHelpProvider(
      SERVED,
      { provideSignatureHelp: (document, place) => ask("signatureHelp", toSignatureHelp, document, place) },
      ...signatureHelpProvider.triggerCharacters,
    ),
    languages.registerDefinitionProvider(SERVED, {
      provideDefinition: (document, place) => ask("definition", toLocations, document, place),
    }),
    languages.registerReferenceProvider(SERVED, {
      provideReferences: (document, place, context) => ask("references", toLocations, document, place, { context }),
    }),
    languages.registerRenameProvider(SERVED, {
      prepareRename: (document, place) => ask("prepareRename", toRange, document, place),
      provideRenameEdits: (document, place, newName) => ask("rename", toWorkspaceEdit, document, place, { newName }),
    }),
    languages.registerDocumentSymbolProvider(SERVED, {
      provideDocumentSymbols: (document) => ask("documentSymbol", (symbols) => symbols.map(toSymbol), document),
    }),
    languages.registerDocumentFormattingEditProvider(SERVED, {
      provideDocumentFormattingEdits: (document, options) => ask("formatting", toEdits, document, undefined, { options }),
    }),
  ];
}

function followDocuments() {
  const { workspace } = vscode;
  const tell = (method, document, fields, more) => {
    if (vscode.languages.match(SERVED, document))
      server.notify(`textDocument/${method}`, { textDocument: { ...identify(document), ...fields }, ...more });
  };
  const open = (document) =>
    tell("didOpen", document, { languageId: LANGUAGE, version: document.version, text: document.getText() });
  workspace.textDocuments.forEach(open);
  return [
    workspace.onDidOpenTextDocument(open),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (vscode.languages.match(SERVED, document) && contentChanges.length)
        tell("didChange", document, { version: document.version }, { contentChanges: [{ text: document.getText() }] });
    }),
    workspace.onDidSaveTextDocument((document) => tell("didSave", document)),
    workspace.onDidCloseTextDocument((document) => tell("didClose", document)),
  ];
}

const describeFolders = (folders = []) => folders.map(({ uri, name }) => ({ uri: uri.toString(), name }));

// A model may import a file that is not open, and a rename reaches such files too.
function followFolders() {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.prob");
  const tell = (type) => (uri) =>
    server.notify("workspace/didChangeWatchedFiles", { changes: [{ uri: uri.toString(), type }] });
  return [
    watcher,
    watcher.onDidCreate(tell(1)),
    watcher.onDidChange(tell(2)),
    watcher.onDidDelete(tell(3)),
    vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
      server.notify("workspace/didChangeWorkspaceFolders", {
        event: { added: describeFolders(added), removed: describeFolders(removed) },
      }),
    ),
  ];
}

async function activate({ subscriptions }) {
  const program = vscode.workspace.getConfiguration(LANGUAGE).get("path");
  const diagnostics = vscode.languages.createDiagnosticCollection(LANGUAGE);
  subscriptions.push(diagnostics);
  const onNotification = (method, params) => {
    if (method === "textDocument/publishDiagnostics")
      diagnostics.set(vscode.Uri.parse(params.uri), params.diagnostics.map(toDiagnostic));
  };
  const onEnd = (reason) => {
    diagnostics.clear();
    vscode.window.showErrorMessage(
      `"${program} lsp" is not running: ${reason}. Check the setting prob.path, and reload the window.`,
    );
  };
  server = new Connection(program, ["lsp"], onNotification, onEnd);
  const answer = await server.request("initialize", {
    processId: process.pid,
    rootUri: null,
    workspaceFolders: describeFolders(vscode.workspace.workspaceFolders),
    capabilities: CAPABILITIES,
  });
  if (!answer) return;
  server.notify("initialized", {});
  subscriptions.push(...followDocuments(), ...followFolders(), ...registerProviders(answer.capabilities));
}

module.exports = { activate, deactivate: () => server.close() };
